import { cycle, inParallel, range } from "../support/lists.ts";
import type { Scope } from "../support/scope.ts";
import type { Endpoint, EndpointInput, Workspace } from "../systems/api.ts";
import { type EventShape, eventSource } from "./events.ts";
import type { Route } from "./measure.ts";
import { Publisher } from "./publisher.ts";
import { Receiver } from "./receiver.ts";

export interface RoutePlan extends Omit<EventShape, "types"> {
  endpoints: number;
  /** Every event goes to every endpoint, in place of one event type for each. */
  isBroadcast?: boolean;
  /** Default: a new one. */
  receiver?: Receiver;
  /** Default: `eventTypes`, as many as are needed. */
  types?: string[];
  /** Overrides createEndpoint's input. */
  endpoint?: (index: number) => Partial<EndpointInput>;
}

export interface OpenRoute extends Route {
  endpoints: Endpoint[];
  types: string[];
}

export const eventTypes = (count: number): string[] => range(count).map((index) => `link.change_${index}`);

/** Starts a receiver, registers its endpoints in the workspace, and prepares their events. */
export async function openRoute(scope: Scope, workspace: Workspace, plan: RoutePlan): Promise<OpenRoute> {
  const receiver = plan.receiver ?? (await Receiver.start(scope));
  const types = plan.types ?? eventTypes(plan.isBroadcast ? 1 : plan.endpoints);
  const endpoints = await inParallel(plan.endpoints, 4, (index) =>
    workspace.addEndpoint({
      url: receiver.url(index),
      events: [cycle(types, index)],
      ...plan.endpoint?.(index),
    }),
  );
  const publisher = new Publisher(scope, workspace, eventSource({ ...plan, types }));
  return { publisher, receiver, endpoints, types, fanOut: plan.isBroadcast ? plan.endpoints : 1 };
}
