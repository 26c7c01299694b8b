import { flood } from "../load/measure.ts";
import { megabytes, milliseconds, perSecond, times, whole } from "../support/format.ts";
import { type Trial, under } from "./scenario.ts";

/** Starts Hookline on a database with `size` due deliveries, and gives its peak memory in draining them. */
async function drain(trial: Trial, size: number): Promise<number> {
  const hookline = await trial.start();
  // A rate limit holds deliveries back without using their attempts or putting them off.
  const { publisher, receiver, endpoints } = await trial.route(hookline, {
    endpoints: 8,
    endpoint: () => ({ maxPerSecond: 1 }),
  });
  await flood(publisher, size);
  // Slow answers keep the backlog whole between lifting the limit and the stop.
  receiver.delayMs = 1000;
  await Promise.all(endpoints.map(({ id }) => hookline.api.updateEndpoint(id, { maxPerSecond: null })));
  await hookline.process.stop();
  receiver.delayMs = 0;

  const left = size - receiver.count;
  const start = performance.now();
  const readyMs = await hookline.restart();
  const rate = (left * 1000) / ((await receiver.reach(size)) - start);
  const peak = hookline.process.peakResidentBytes();
  const what = `backlog of ${whole(left)}`;
  trial.report(`${what}: start to ready`, milliseconds(readyMs), under(readyMs, 2000, milliseconds));
  trial.report(`${what}: start to last arrival`, perSecond(rate));
  trial.report(`${what}: peak memory`, megabytes(peak), under(peak, 450e6, megabytes));
  return peak;
}

export async function backlog(trial: Trial): Promise<void> {
  const small = await trial.apart((part) => drain(part, trial.scaled(100_000)));
  const large = await trial.apart((part) => drain(part, trial.scaled(1_000_000)));
  trial.report("peak memory, large backlog to small", times(large / small), under(large / small, 1.1, times));
}
