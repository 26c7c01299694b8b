import { setTimeout as sleep } from "node:timers/promises";
import { deliveryRate } from "../load/measure.ts";
import { megabytes, percent } from "../support/format.ts";
import type { ServerProcess } from "../support/server-process.ts";
import { timeMs } from "../support/wait.ts";
import { type Trial, under } from "./scenario.ts";

async function watch(trial: Trial, server: ServerProcess, when: string): Promise<void> {
  // Lets the compiler and the collector finish what earlier work left them.
  await sleep(trial.scaled(15_000, 1000));
  const before = server.cpuMs();
  const elapsedMs = await timeMs(() => sleep(trial.scaled(30_000, 2000)));
  const share = (server.cpuMs() - before) / elapsedMs;
  const resident = server.residentBytes();
  trial.report(`${when}: share of a core`, percent(share), under(share, 0.01, percent));
  trial.report(`${when}: memory`, megabytes(resident), under(resident, 250e6, megabytes));
}

export async function idle(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  await watch(trial, hookline.process, "after the start");
  await deliveryRate(await trial.route(hookline, { endpoints: 100 }), trial.scaled(20_000));
  await watch(trial, hookline.process, "after a burst to 100 endpoints");
}
