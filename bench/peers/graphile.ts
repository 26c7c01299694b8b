import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { ATTEMPTS, CONCURRENCY, type Delivery, Sender } from "./sender.ts";
import { serve } from "./serve.ts";

const sender = new Sender();
// The planner settings that Hookline uses too. Without them a queue that outgrows its statistics is sorted whole.
const storage = new URL(process.env.STORAGE_URL ?? "");
storage.searchParams.set("options", "-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off");
const shared = {
  connectionString: storage.href,
  // The default logger prints a line for every job.
  logger: new Logger(() => (level, message) => {
    if (level === "error") console.error(message);
  }),
};

// The publisher has a pool of its own, so that fetching and completing never wait behind it.
const utils = await makeWorkerUtils({ ...shared, maxPoolSize: 8 });
await utils.migrate();
await run({
  ...shared,
  concurrency: CONCURRENCY,
  noHandleSignals: true,
  taskList: { deliver: (payload) => sender.send(payload as Delivery) },
  preset: { worker: { localQueue: { size: 500 }, completeJobBatchDelay: 50, failJobBatchDelay: 50 } },
});

serve(sender, (deliveries) =>
  utils.addJobs(deliveries.map((payload) => ({ identifier: "deliver", payload, maxAttempts: ATTEMPTS }))),
);
