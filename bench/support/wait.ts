import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `isDone`; every wait in the benchmark has an end. */
export async function waitFor(
  what: string,
  isDone: () => boolean | Promise<boolean>,
  { everyMs = 10, timeoutMs = 60_000 } = {},
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}`);
    await sleep(everyMs);
  }
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
