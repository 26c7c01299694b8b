import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { ATTEMPTS, CONCURRENCY, type Delivery, Sender } from "./sender.ts";
import { serve } from "./serve.ts";

const sender = new Sender();
const connect = () => new Redis(process.env.STORAGE_URL ?? "", { maxRetriesPerRequest: null });

const queue = new Queue<Delivery>("deliveries", {
  connection: connect(),
  defaultJobOptions: {
    attempts: ATTEMPTS,
    backoff: { type: "exponential", delay: 300_000 },
    removeOnComplete: true,
  },
});
const worker = new Worker<Delivery>(queue.name, (job) => sender.send(job.data), {
  connection: connect(),
  concurrency: CONCURRENCY,
});
await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);

serve(sender, (deliveries) => queue.addBulk(deliveries.map((data) => ({ name: "deliver", data }))));
