import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { day, minute } from "../support/clock.ts";
import { startCluster } from "../support/cluster.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const changes = "subscription { deliveryStatusChanged { status skipped delivery { id } } }";

test("processes that start together migrate once and make one first key", async () => {
  const { nodes, database } = await startCluster(3, { env: { HOOKLINE_OPERATOR_KEY: undefined } });
  const keys = nodes.map((node) => node.server.firstKey).filter(Boolean);
  expect(keys).toHaveLength(1);
  for (const { api } of nodes)
    expect((await api.as(keys[0]).query("{ eventTypes { name } }")).eventTypes).toHaveLength(14);
  expect(await database.sql('SELECT id::int FROM "Workspace"')).toEqual([{ id: 0 }]);
});

test("a publish at one process is delivered once and seen by subscribers at all of them", async () => {
  const { apis } = await startCluster(3);
  const receiver = await startReceiver();
  await apis[0].createEndpoint({ url: receiver.url });
  const watchers = apis.map((api) => api.overWebSocket(changes));
  await Promise.all(apis.map((api) => api.subscribers(1)));

  // Enough for a commit's news to need several notifications.
  await apis[1].publishMany(900);
  await apis[2].publishMany(100);
  for (const watcher of watchers) {
    const seen = (await watcher.received(2000)).map((message) => message.data.deliveryStatusChanged);
    const byDelivery = new Map();
    for (const { status, delivery } of seen)
      byDelivery.set(delivery.id, `${byDelivery.get(delivery.id) ?? ""}${status} `);
    expect([byDelivery.size, ...new Set(byDelivery.values())]).toEqual([1000, "PENDING DELIVERED "]);
  }
  expect(receiver.requests).toHaveLength(1000);
});

test("an endpoint made or paused at one process counts for the very next publish at another", async () => {
  const { apis } = await startCluster(2);
  const receiver = await startReceiver();
  for (let round = 0; round < 10; round++) {
    const [writer, publisher] = round % 2 ? apis : apis.toReversed();
    const { id } = await writer.createEndpoint({ url: receiver.url });
    expect((await publisher.publish()).deliveryCount).toBe(1);
    await writer.updateEndpoint(id, { isActive: false });
    expect((await publisher.publish()).deliveryCount).toBe(0);
  }
});

test("rotation, pausing and revocation reach the process that sends", async () => {
  const { apis, clock } = await startCluster(2);
  const [sender, other] = apis;
  const receiver = await startReceiver(() => 500);
  const { id } = await sender.createEndpoint({ url: receiver.url });
  const viewer = await sender.createKey("VIEWER");
  const watcher = viewer.overWebSocket(changes);
  await sender.subscribers(1);
  await sender.publish();
  await sender.awaitDelivery({ attemptCount: 1 });

  const { rotateEndpointSecret } = await other.query(
    `mutation { rotateEndpointSecret(id: "${id}", graceSeconds: 0) { secret } }`,
  );
  await other.updateEndpoint(id, { isActive: false });
  await other.query(`mutation { revokeApiKey(id: "${viewer.keyId}") { apiKey { id } } }`);
  // News arrives in order, so the revocation shows that the rest has been heard too.
  expect(await until(() => watcher.closeCode)).toBe(4403);
  expect((await viewer.error("{ viewer { id } }")).code).toBe("UNAUTHENTICATED");

  const control = await startReceiver();
  await sender.createEndpoint({ url: control.url });
  clock.advance(6 * minute);
  await sender.publish();
  await control.received(1);
  expect(receiver.requests).toHaveLength(1);

  await other.updateEndpoint(id, { isActive: true });
  const [, retry] = await receiver.received(2);
  expect(
    new Webhook(rotateEndpointSecret.secret).sign(
      retry.headers["webhook-id"],
      new Date(clock.now()),
      retry.body,
    ),
  ).toBe(retry.headers["webhook-signature"]);
});

test("the same idempotency keys at three processes, in opposite orders, make one event each", async () => {
  const { apis } = await startCluster(3);
  const receiver = await startReceiver();
  await apis[0].createEndpoint({ url: receiver.url });
  for (let round = 0; round < 5; round++) {
    const inputOf = (index) => (n) => {
      const number = index % 2 ? 199 - n : n;
      return { idempotencyKey: `${round}-${number}`, data: { number } };
    };
    const results = (
      await Promise.all(apis.map((api, index) => api.publishMany(200, inputOf(index))))
    ).flat();
    expect(new Set(results.map((result) => result.event.id)).size).toBe(200);
    expect(results.reduce((sum, result) => sum + result.deliveryCount, 0)).toBe(200);
  }
  await until(async () => (await apis[0].countDeliveries({ statuses: ["DELIVERED"] })) === 1000);
  expect(receiver.requests).toHaveLength(1000);
});

test("another process cancels a waiting delivery, and cannot cancel one in flight", async () => {
  const { apis } = await startCluster(2);
  const receiver = await startReceiver(() => {});
  await apis[0].createEndpoint({ url: receiver.url, maxConcurrency: 1 });
  await apis[0].publishMany(3);
  await receiver.received(1);
  const [, waiting, inFlight] = await apis[1].deliveries();
  const cancel = ({ id }) => `mutation { cancelDelivery(id: "${id}") { delivery { status } } }`;

  expect((await apis[1].error(cancel(inFlight))).code).toBe("CONFLICT");
  expect((await apis[1].query(cancel(waiting))).cancelDelivery.delivery.status).toBe("FAILED");
  receiver.respond = () => 200;
  receiver.requests[0].response.end();
  await apis[1].awaitDelivery({ status: "DELIVERED" });
  expect(receiver.requests.map((request) => request.json.data.n)).toEqual([0, 2]);
});

test("order and the concurrency limit hold across processes", async () => {
  const { apis } = await startCluster(3);
  const ordered = await startReceiver();
  let [open, most] = [0, 0];
  const limited = await startReceiver(async () => {
    most = Math.max(most, ++open);
    await new Promise(setImmediate);
    open--;
    return 200;
  });
  await apis[0].createEndpoint({ url: ordered.url, ordered: true });
  await apis[0].createEndpoint({ url: limited.url, maxConcurrency: 2 });
  const numbers = Array.from({ length: 150 }, (_, n) => n);
  for (const n of numbers) await apis[n % 3].publish({ data: { n } });
  expect((await ordered.received(150)).map((request) => request.json.data.n)).toEqual(numbers);
  await limited.received(150);
  expect(most).toBeLessThanOrEqual(2);
});

test("the rate limit holds across processes", async () => {
  const { apis, clock } = await startCluster(3);
  const receiver = await startReceiver();
  await apis[0].createEndpoint({ url: receiver.url, maxPerSecond: 4 });
  await Promise.all(apis.map((api) => api.publishMany(8)));
  await until(() => {
    clock.advance(50);
    return receiver.requests.length >= 24;
  });
  const seconds = receiver.requests.map((request) => request.headers["x-webhook-timestamp"]);
  for (const second of seconds)
    expect(seconds.filter((other) => other === second).length).toBeLessThanOrEqual(4);
});

test("two processes prune while publishing goes on, and nothing pending is removed", async () => {
  const { apis, clock, nodes } = await startCluster(2, { env: { HOOKLINE_RETENTION_DAYS: "1" } });
  const [healthy, down] = [await startReceiver(), await startReceiver(() => 500)];
  await apis[0].createEndpoint({ url: healthy.url });
  await apis[0].createEndpoint({ url: down.url, events: ["link.deleted"], retryDelaysSeconds: [604_800] });
  await apis[0].publishMany(3000, (n) => ({ type: n % 100 === 0 ? "link.deleted" : "link.created" }));
  await until(async () => (await apis[0].countDeliveries({ statuses: ["DELIVERED"] })) === 3000);
  await until(async () =>
    (await apis[0].deliveries({ statuses: ["PENDING"] })).every((d) => d.attemptCount === 1),
  );

  const old = { until: clock.iso(1) };
  clock.advance(2 * day);
  await Promise.all(apis.map((api) => api.publishMany(2000)));
  await until(async () => (await apis[0].countDeliveries(old)) === 60);
  expect(await apis[1].countDeliveries({ ...old, statuses: ["PENDING"] })).toBe(30);
  await healthy.received(7000);
  expect(nodes.flatMap((node) => node.logs).filter((line) => JSON.parse(line).level >= 40)).toEqual([]);
});
