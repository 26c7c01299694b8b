import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { lanesByProcess, privatePostgres } from "../support/cluster.ts";
import { spawnHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const events = 50_000;
const batchSize = 250;
const lanes = 9;
const timeout = 180_000;

/** Three real processes. `fault` strikes once a fifth has arrived, and gives what may have been sent twice. */
async function run(fault?) {
  const { server, database } = await privatePostgres();
  const processes = await Promise.all([0, 1, 2].map(() => spawnHookline({ database })));
  const receiver = await startReceiver();
  for (let lane = 0; lane < lanes; lane++) {
    await processes[0].api.createEndpoint({
      url: receiver.url,
      events: [`lane${lane}.*`],
      timeoutSeconds: 30,
    });
  }
  // Each process starts with lanes of its own, so that a fault at any of them matters.
  const inputOf = (n) => ({ type: `lane${n % lanes}.ping`, data: { n }, idempotencyKey: String(n) });
  for (let n = 0; n < lanes; n++) await processes[n % 3].api.publish(inputOf(n));

  let next = 0;
  const publishFrom = async (first) => {
    while (next < events) {
      const start = next;
      next += batchSize;
      // As an application would: on an error or silence, the same batch goes to the next process.
      for (let tries = 0; ; tries++) {
        const sent = processes[(first + tries) % 3].api.publishMany(batchSize, (n) => inputOf(start + n));
        if (await Promise.race([sent.catch(() => delay(100)), delay(3000, false, { ref: false })])) break;
        expect(tries).toBeLessThan(500);
      }
    }
  };
  const strike = async () => {
    await receiver.received(events / 5, timeout);
    expect(await lanesByProcess(database)).toHaveLength(3);
    return fault({ processes, server, database, receiver });
  };
  const [mayRepeat] = await Promise.all([fault ? strike() : new Set(), ...[0, 1, 2].map(publishFrom)]);

  const { api } = processes[2];
  await until(
    async () =>
      (await api.query("{ workspace { pendingCount } }")).workspace.pendingCount === 0 || delay(200),
    timeout,
  );
  expect(await api.countDeliveries({ statuses: ["DELIVERED"] })).toBe(events);
  const eventOfDelivery = new Map();
  const repeated = [];
  for (const { headers, json } of receiver.requests) {
    const number = headers["x-webhook-delivery"];
    if (eventOfDelivery.has(number)) repeated.push(number);
    eventOfDelivery.set(number, json.data.n);
  }
  expect([eventOfDelivery.size, new Set(eventOfDelivery.values()).size]).toEqual([events, events]);
  expect(repeated.filter((number) => !mayRepeat.has(number))).toEqual([]);
  expect(new Set(repeated).size).toBe(repeated.length);
  console.info(`${events} deliveries, ${repeated.length} of them sent twice`);
}

/** What had been sent but not recorded by a process that has just been silenced. */
async function unrecorded({ database, receiver }) {
  // Requests that it had already written are still on their way to the receiver.
  await delay(1000);
  const sent = new Set(receiver.requests.map((request) => request.headers["x-webhook-delivery"]));
  const pending = await database.sql('SELECT id::text FROM "Delivery" WHERE "retryAt" IS NOT NULL');
  return new Set(pending.map((row) => row.id).filter((id) => sent.has(id)));
}

test("without faults every delivery is made exactly once", { timeout }, () => run());

test("killing a process loses nothing, and repeats only what it had not recorded", { timeout }, () =>
  run(async (cluster) => {
    await cluster.processes[0].kill("SIGKILL");
    return unrecorded(cluster);
  }),
);

test(
  "freezing a process past its lease loses nothing, and repeats only what it had in flight",
  { timeout },
  () =>
    run(async (cluster) => {
      const { child } = cluster.processes[0];
      child.kill("SIGSTOP");
      const mayRepeat = await unrecorded(cluster);
      const frozenBy = Date.now() / 1000;
      await until(async () => (await lanesByProcess(cluster.database)).length < 3);
      await cluster.receiver.received(events, timeout);
      const arrivedBeforeThaw = cluster.receiver.requests.length;
      child.kill("SIGCONT");
      await cluster.processes[0].kill("SIGTERM");
      // An attempt that was signed before the freeze, but not yet written, was in flight too.
      await delay(1000);
      for (const { headers } of cluster.receiver.requests.slice(arrivedBeforeThaw)) {
        if (Number(headers["x-webhook-timestamp"]) <= frozenBy) mayRepeat.add(headers["x-webhook-delivery"]);
      }
      return mayRepeat;
    }),
);

test("restarting PostgreSQL loses nothing and repeats only what was unrecorded", { timeout }, () =>
  run(async (cluster) => {
    await cluster.server.shutDown("crash");
    await cluster.server.restart();
    return unrecorded(cluster);
  }),
);
