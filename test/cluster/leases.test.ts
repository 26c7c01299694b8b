import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { lanesByProcess, startCluster } from "../support/cluster.ts";
import { postgresDatabase } from "../support/database.ts";
import { spawnHookline, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const numbersOf = (receiver) => receiver.requests.map((request) => request.headers["x-webhook-delivery"]);

test("busy lanes spread over the processes, without a duplicate, and are let go when idle", async () => {
  const { apis, database } = await startCluster(3, { leaseMs: 3000 });
  const receiver = await startReceiver();
  for (let count = 0; count < 9; count++) await apis[0].createEndpoint({ url: receiver.url });
  let published = 0;
  await until(async () => {
    published += (await apis[0].publishMany(50)).length;
    return String(await lanesByProcess(database)) === "3,3,3";
  }, 40_000);
  await until(async () => (await lanesByProcess(database)).length === 0);
  expect(receiver.requests).toHaveLength(published * 9);
  expect(new Set(numbersOf(receiver)).size).toBe(published * 9);
});

test("a send that outlasts the lease period is not repeated", async () => {
  const { apis, database } = await startCluster(2, { leaseMs: 2000 });
  const receiver = await startReceiver(() => {});
  await apis[0].createEndpoint({ url: receiver.url });
  await apis[0].publishMany(4);
  await receiver.received(4);
  const [{ end }] = await database.sql(
    `SELECT ("expiresAt" + interval '2 seconds')::text AS end FROM "Lease"`,
  );
  await until(async () => (await database.sql(`SELECT now() > '${end}' AS over`))[0].over);
  for (const { response } of receiver.requests) response.end();
  await until(async () => (await apis[1].countDeliveries({ statuses: ["DELIVERED"] })) === 4);
  expect(receiver.requests).toHaveLength(4);
});

test("a process that stops hands its lanes over without waiting for their leases to end", async () => {
  // With so long a lease, neither its end nor a poll could come in time.
  const { nodes } = await startCluster(2, { leaseMs: 600_000 });
  const receiver = await startReceiver(() => {});
  await nodes[0].api.createEndpoint({ url: receiver.url, maxConcurrency: 1 });
  const slow = await startReceiver(() => {});
  await nodes[0].api.createEndpoint({ url: slow.url, events: ["link.deleted"] });
  await nodes[0].api.publishMany(50, (n) => ({ type: n === 0 ? "link.deleted" : "link.created" }));
  const [[first], [hanging]] = [await receiver.received(1), await slow.received(1)];
  const stopped = nodes[0].stop();
  receiver.respond = () => 200;
  first.response.end();
  // The other lane's attempt is still in flight, so the process has not stopped yet.
  await until(async () => (await nodes[1].api.countDeliveries({ statuses: ["DELIVERED"] })) === 50);
  hanging.response.end();
  await stopped;
  expect(await nodes[1].api.countDeliveries({ statuses: ["DELIVERED"] })).toBe(51);
  expect([receiver.requests.length, slow.requests.length]).toEqual([50, 1]);
});

test("a process frozen past its lease can neither record its attempt nor send from its window", async () => {
  const database = await postgresDatabase();
  const frozen = await spawnHookline({ database });
  const receiver = await startReceiver(() => {});
  await frozen.api.createEndpoint({ url: receiver.url, maxConcurrency: 1, retryDelaysSeconds: [] });
  await frozen.api.publishMany(3);
  const [stale] = await receiver.received(1);
  frozen.child.kill("SIGSTOP");
  stale.response.writeHead(500).end();

  // The new owner's attempt is still in flight, so the row is just as the frozen process left it.
  const heir = await startHookline({ database });
  const [, fresh] = await receiver.received(2);
  frozen.child.kill("SIGCONT");
  expect((await frozen.kill("SIGTERM")).code).toBe(0);

  receiver.respond = () => 200;
  fresh.response.end();
  await heir.api.awaitDelivery({ status: "DELIVERED" });
  const attempts = (await heir.api.deliveries()).map((delivery) =>
    delivery.attempts.map((attempt) => attempt.httpStatus),
  );
  expect(attempts).toEqual([[200], [200], [200]]);
  expect(receiver.requests.map((request) => request.json.data.n)).toEqual([0, 0, 1, 2]);
});

test("a delivery that commits late, with a lower number and no notification, is still sent", async () => {
  const { apis, database } = await startCluster(1);
  const receiver = await startReceiver();
  const { id } = await apis[0].createEndpoint({ url: receiver.url, events: ["link.created"] });
  const { event } = await apis[0].publish({ type: "link.deleted" });
  const slow = new pg.Client(database.url);
  await slow.connect();
  onTestFinished(() => slow.end());
  await slow.query(`BEGIN; INSERT INTO "Delivery" ("eventId", "endpointId", "eventType", "status", "retryAt", "createdAt")
    VALUES (${event.id.slice(4)}, ${id.slice(3)}, 'link.deleted', 0, 0, 0)`);
  await apis[0].publish();
  await apis[0].awaitDelivery({ status: "DELIVERED" });
  await slow.query("COMMIT");
  await receiver.received(2);
  const [higher, lower] = numbersOf(receiver).map(Number);
  expect(lower).toBe(higher - 1);
});
