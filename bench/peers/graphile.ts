import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { ATTEMPTS, CONCURRENCY, type Delivery, Sender } from "./sender.ts";
import { serve } from "./serve.ts";

const sender = new Sender();
const shared = {
  connectionString: process.env.STORAGE_URL,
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
