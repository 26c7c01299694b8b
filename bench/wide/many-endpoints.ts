import { eventSource } from "../load/events.ts";
import { deliveryRate } from "../load/measure.ts";
import { Publisher } from "../load/publisher.ts";
import { Receiver } from "../load/receiver.ts";
import { eventTypes } from "../load/route.ts";
import { megabytes, perSecond, whole } from "../support/format.ts";
import { cycle, inParallel } from "../support/lists.ts";
import type { Trial } from "./scenario.ts";

const ENDPOINTS_EACH = 10;

/** Every batch spans workspaces, and no endpoint gets two events in a row: hard on lanes and caches. */
export async function manyEndpoints(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  const { api } = hookline;
  const receiver = await Receiver.start(trial.scope);
  const types = eventTypes(ENDPOINTS_EACH);
  const workspaces = await inParallel(trial.scaled(1000), 8, () => api.createWorkspace());
  const workspaceOf = (index: number) => cycle(workspaces, Math.floor(index / ENDPOINTS_EACH));
  const endpoints = workspaces.length * ENDPOINTS_EACH;
  await inParallel(endpoints, 8, (index) =>
    workspaceOf(index).addEndpoint({ url: receiver.url(index), events: [cycle(types, index)] }),
  );

  const token = await api.createKey({ role: "PUBLISHER", allWorkspaces: true });
  const source = eventSource({ types, fields: (serial) => ({ workspaceId: workspaceOf(serial).id }) });
  const route = {
    publisher: new Publisher(trial.scope, { port: api.port, token }, source),
    receiver,
    fanOut: 1,
  };
  const what = `${whole(endpoints)} endpoints in ${whole(workspaces.length)} workspaces`;
  trial.report(`${what}, first delivery to each`, perSecond(await deliveryRate(route, endpoints)));
  trial.report(`${what}, ten more to each`, perSecond(await deliveryRate(route, endpoints * 10)));
  trial.report("peak memory", megabytes(hookline.process.peakResidentBytes()));
}
