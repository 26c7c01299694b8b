import { setTimeout as sleep } from "node:timers/promises";
import { deliveryRate } from "../load/measure.ts";
import { reply } from "../load/receiver.ts";
import { latencies, milliseconds, whole } from "../support/format.ts";
import { timeMs, waitFor } from "../support/wait.ts";
import { Bystander } from "./bystander.ts";
import type { Trial } from "./scenario.ts";

const DELIVERIES = 200_000;
const RETENTION_DAYS = 0.0001;
const DAY_MS = 86_400_000;
const LONGEST_MS = 600_000;

async function reportDelay(trial: Trial, bystander: Bystander, what: string, work: () => Promise<unknown>) {
  let tookMs = 0;
  const latency = await bystander.latencyDuring(async () => {
    tookMs = await timeMs(work);
  });
  trial.report(`during ${what} (${milliseconds(tookMs)})`, latencies(latency));
}

export async function rearm(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  const { api } = hookline;
  const size = trial.scaled(DELIVERIES);
  const since = new Date(Date.now() - DAY_MS).toISOString();
  const failing = await trial.route(hookline, { endpoints: 1, endpoint: () => ({ retryDelaysSeconds: [] }) });
  failing.receiver.reply = reply("500 Internal Server Error");
  await deliveryRate(failing, size);
  await api.settle(failing.workspaceId);
  failing.receiver.reply = reply("200 OK");

  const bystander = await Bystander.open(trial, hookline);
  trial.report("another endpoint, before", latencies(await bystander.latencyFor(trial.scaled(5))));
  await reportDelay(trial, bystander, `re-arming ${whole(size)} deliveries`, async () => {
    const { deliveryCount } = await api.request<{ deliveryCount: number }>(
      `mutation($id: ID!, $since: DateTime!) {
        retryFailedDeliveries(endpointId: $id, since: $since) { deliveryCount } }`,
      { id: failing.endpoints[0]?.id, since },
    );
    if (deliveryCount !== size) throw new Error(`${deliveryCount} of ${size} deliveries were re-armed`);
  });
  await reportDelay(trial, bystander, "sending the rest of them", () =>
    waitFor("the re-armed deliveries", () => failing.receiver.repeats >= size, { timeoutMs: LONGEST_MS }),
  );
}

export async function prune(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  const size = trial.scaled(DELIVERIES);
  const old = await trial.route(hookline, { endpoints: 8 });
  await deliveryRate(old, size);
  await hookline.api.settle(old.workspaceId);
  const allExpired = sleep(RETENTION_DAYS * DAY_MS + 1000);

  // Pruning starts with the process, so the fair baseline is a process that is just as cold.
  const bystander = await Bystander.open(trial, hookline);
  await hookline.restart();
  trial.report(
    "another endpoint, after a plain start",
    latencies(await bystander.latencyFor(trial.scaled(5))),
  );
  await allExpired;

  await hookline.restart({ HOOKLINE_RETENTION_DAYS: `${RETENTION_DAYS}` });
  const isPruned = async () => !(await hookline.api.hasDeliveries(old.workspaceId));
  await reportDelay(trial, bystander, `pruning ${whole(size)} deliveries`, () =>
    waitFor("the old deliveries to go", isPruned, { everyMs: 200, timeoutMs: LONGEST_MS }),
  );
}
