// Linux only: the server is measured from outside, through /proc.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import type { Api } from "../test/support/api.ts";
import { spawnHookline } from "../test/support/hookline.ts";
import { startReceiver } from "../test/support/receiver.ts";
import { until } from "../test/support/wait.ts";
import { printFigures } from "./figures.ts";
import { databases, enduranceSeconds, seed } from "./options.ts";
import { Random } from "./random.ts";
import { churn } from "./subscribers.ts";

const batchSize = 10;
const batchEveryMs = 100;
const seatsPerTransport = 5;
const allowedMemoryGrowth = 0.1;
const allowedDescriptorGrowth = 10;

async function publishSteadily(api: Api, deadline: number): Promise<number> {
  let published = 0;
  for (; performance.now() < deadline; published += batchSize) {
    const inputOf = (n: number) => ({ idempotencyKey: `${published + n}`, data: { title: "x".repeat(400) } });
    await Promise.all([api.publishMany(batchSize, inputOf), sleep(batchEveryMs)]);
  }
  return published;
}

async function sample(pid: number, deadline: number) {
  const samples = { memory: [], descriptors: [] };
  for (; performance.now() < deadline; await sleep(250)) {
    samples.memory.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024);
    samples.descriptors.push(readdirSync(`/proc/${pid}/fd`).length);
  }
  return samples;
}

/** The median of each third of the run. The first is warm-up; medians see past garbage collection's sawtooth. */
const byThirds = (values: number[]): number[] =>
  [0, 1, 2].map((third) => {
    const part = values.slice((third * values.length) / 3, ((third + 1) * values.length) / 3);
    return Math.round(part.sort((a, b) => a - b)[part.length >> 1]);
  });

test.for(databases)(
  "memory and descriptors stay flat on $name",
  { timeout: (enduranceSeconds + 180) * 1000 },
  async ({ name, open }) => {
    const { api, child } = await spawnHookline({ database: await open() });
    const random = new Random("receiver");
    let requests = 0;
    const receiver = await startReceiver((_, response) => {
      receiver.requests.length = 0;
      requests++;
      return random.fraction() < 0.02 ? void response.destroy() : 200;
    });
    for (const path of ["a", "b"]) {
      await api.createEndpoint({ url: `${receiver.origin}/${path}`, retryDelaysSeconds: [1, 1] });
    }

    const deadline = performance.now() + enduranceSeconds * 1000;
    const [samples, published, webSocket, sse] = await Promise.all([
      sample(child.pid, deadline),
      publishSteadily(api, deadline),
      churn(api, "WebSocket", seatsPerTransport, deadline),
      churn(api, "SSE", seatsPerTransport, deadline),
    ]);
    const [memory, descriptors] = [byThirds(samples.memory), byThirds(samples.descriptors)];
    printFigures(`Endurance on ${name}`, {
      seed: String(seed),
      seconds: enduranceSeconds,
      "events published": published,
      "requests received": requests,
      "WebSocket subscribers, served / all": `${webSocket.served} / ${webSocket.visits}`,
      "SSE subscribers, served / all": `${sse.served} / ${sse.visits}`,
      "RSS in MiB, median of each third": memory.join(" "),
      "RSS in MiB, peak": Math.round(Math.max(...samples.memory)),
      "descriptors, median of each third": descriptors.join(" "),
      "descriptors, peak": Math.max(...samples.descriptors),
    });

    expect
      .soft(memory[2], "RSS in the last third")
      .toBeLessThanOrEqual(memory[1] * (1 + allowedMemoryGrowth));
    expect
      .soft(descriptors[2], "descriptors in the last third")
      .toBeLessThanOrEqual(descriptors[1] + allowedDescriptorGrowth);
    for (const { served, visits } of [webSocket, sse]) expect(served).toBeGreaterThan(visits / 2);
    await api.subscribers(0);
    await until(async () => (await api.countDeliveries({ statuses: ["PENDING"] })) === 0);
  },
);
