import { flood } from "../load/measure.ts";
import { latencies, megabytes, whole } from "../support/format.ts";
import { Bystander } from "./bystander.ts";
import { p99Under, type Trial } from "./scenario.ts";

const BACKLOG_EACH = 1000;

export async function hangingEndpoints(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  const bystander = await Bystander.open(trial, hookline);
  trial.report("a healthy endpoint alone", latencies(await bystander.latencyFor(trial.scaled(5))));

  const endpoints = trial.scaled(200);
  const hanging = await trial.route(hookline, { endpoints, isBroadcast: true });
  hanging.receiver.reply = undefined;
  await flood(hanging.publisher, BACKLOG_EACH, { batchSize: 20, connections: 1 });
  // At scale 1, long enough for two rounds of time-outs.
  const latency = await bystander.latencyFor(trial.scaled(25));
  trial.report(
    `beside ${endpoints} hanging endpoints with ${whole(BACKLOG_EACH)} deliveries each`,
    latencies(latency),
    p99Under(latency, 100),
  );
  trial.report("requests left hanging", whole(hanging.receiver.count));
  trial.report("peak memory", megabytes(hookline.process.peakResidentBytes()));
}
