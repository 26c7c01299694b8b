import { checkWireFormat } from "../load/check-wire.ts";
import { deliveryLatency, deliveryRate, WARM_UP_SHARE } from "../load/measure.ts";
import type { Arrival } from "../load/receiver.ts";
import { type OpenRoute, openRoute } from "../load/route.ts";
import { type Settings, scaled } from "../settings.ts";
import { latencies, perSecond, whole } from "../support/format.ts";
import type { Scope } from "../support/scope.ts";
import type { System } from "../systems/system.ts";
import type { Workload } from "./workloads.ts";

export type Figure = "rate" | "p50" | "p99";

export interface Run {
  figures: Partial<Record<Figure, number>>;
  summary: string;
}

async function measure(route: OpenRoute, { load }: Workload, events: number): Promise<Run> {
  if ("perSecond" in load) {
    const figures = await deliveryLatency(route, { ...load, events });
    return { figures, summary: latencies(figures) };
  }
  const rate = await deliveryRate(route, events, load);
  return { figures: { rate }, summary: perSecond(rate) };
}

async function checkOneEvent(route: OpenRoute): Promise<void> {
  const arrivals: Arrival[] = [];
  route.receiver.onArrival = (arrival) => arrivals.push(arrival);
  await deliveryRate(route, 1);
  route.receiver.onArrival = undefined;
  for (const arrival of arrivals) {
    checkWireFormat(arrival, route.endpoints[Number(arrival.path.split("/").at(-1))]?.secret ?? "");
  }
}

export async function runWorkload(
  scope: Scope,
  settings: Settings,
  system: System,
  workload: Workload,
): Promise<Run> {
  const route = await openRoute(scope, await system.api.createWorkspace(), workload.plan);
  const events = scaled(settings, workload.events);
  await checkOneEvent(route);
  // A paced warm-up alone is too short for the compiler to finish, and its work would be measured as latency.
  if ("perSecond" in workload.load) await deliveryRate(route, events, { batchSize: 1, connections: 8 });
  await measure(route, workload, Math.ceil(events * WARM_UP_SHARE));

  const senderBefore = system.process.cpuMs();
  const loadBefore = process.cpuUsage();
  const { figures, summary } = await measure(route, workload, events);
  const load = process.cpuUsage(loadBefore);
  const each = (microseconds: number) => `${whole(microseconds / (events * route.fanOut))} µs`;
  const sender = each((system.process.cpuMs() - senderBefore) * 1000);
  const cpu = `CPU a delivery: Node process ${sender}, load and receiver ${each(load.user + load.system)}`;
  const repeats = route.receiver.repeats > 0 ? `; ${route.receiver.repeats} sent twice` : "";
  return { figures, summary: `${summary} (${cpu}${repeats})` };
}
