import { expect, test } from "vitest";
import { hour } from "../support/clock.ts";
import { startHookline } from "../support/hookline.ts";
import { openSocket, openStream } from "../support/raw-api.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const subscription = (fields, args = "") => `subscription { deliveryStatusChanged${args} { ${fields} } }`;
const changesOf = ({ messages }) => messages.map((message) => message.data.deliveryStatusChanged);

/** Each opens a subscription that is not read until `read` is called. */
const unread = {
  SSE: openStream,
  async WebSocket(api, query) {
    const { socket, start } = await openSocket(api);
    const messages = [];
    socket.on("message", (text) => messages.push(JSON.parse(text).payload)).pause();
    start("1", { query });
    return { messages, read: () => socket.resume() };
  },
};

test("each message has the delivery as of its change, and its endpoint as it is now", async () => {
  const { api } = await startHookline();
  const receiver = await startReceiver(() => 500);
  const { id } = await api.createEndpoint({ url: receiver.url, description: "first" });
  const query = subscription("status skipped delivery { attemptCount endpoint { description } }");
  const watchers = [api.overWebSocket(query), (await openStream(api, query)).read()];
  await api.subscribers(2);
  const received = (count) => until(() => watchers.every(({ messages }) => messages.length >= count));

  await api.publish();
  await received(2);
  const [delivery] = await api.deliveries();
  await api.updateEndpoint(id, { description: "second" });
  await api.query(`mutation { cancelDelivery(id: "${delivery.id}") { __typename } }`);
  await received(3);
  await api.updateEndpoint(id, { description: "third" });
  receiver.respond = () => 200;
  await api.query(`mutation { retryDelivery(id: "${delivery.id}") { __typename } }`);
  await received(5);

  const expected = [
    ["PENDING", 0, "first"],
    ["PENDING", 1, "first"],
    ["FAILED", 1, "second"],
    ["PENDING", 1, "third"],
    ["DELIVERED", 2, "third"],
  ].map(([status, attemptCount, description]) => ({
    status,
    skipped: 0,
    delivery: { attemptCount, endpoint: { description } },
  }));
  for (const watcher of watchers) expect(changesOf(watcher)).toEqual(expected);
});

test("a subscriber hears only its workspace, endpoint and statuses", async () => {
  const { api } = await startHookline();
  const { url } = await startReceiver();
  const workspaceId = await api.createWorkspace();
  const [chosen] = await Promise.all(
    [{ workspaceId }, { workspaceId }, {}].map((input) => api.createEndpoint({ url, ...input })),
  );
  const viewer = await api.createKey("VIEWER", { workspaceId });
  const fields = "status delivery { endpoint { id } event { type } }";
  const all = viewer.overWebSocket(subscription(fields));
  const some = viewer.overWebSocket(
    subscription(fields, `(endpointId: "${chosen.id}", statuses: [DELIVERED])`),
  );
  await api.subscribers(2);
  await api.publish({ type: "elsewhere" });
  await api.publish({ type: "here", workspaceId });
  await Promise.all([all.received(4), some.received(1)]);
  expect(changesOf(all).map(({ delivery }) => delivery.event.type)).toEqual(Array(4).fill("here"));
  expect(changesOf(some)).toMatchObject([{ status: "DELIVERED", delivery: { endpoint: { id: chosen.id } } }]);
});

test("a subscription with a nested log does not wear out, and loses nothing to large events", async () => {
  const { api } = await startHookline();
  await api.createEndpoint({ url: (await startReceiver()).url });
  const watcher = api.overWebSocket(
    subscription(
      "delivery { event { data deliveries { totalCount nodes { id } } } }",
      "(statuses: [PENDING])",
    ),
  );
  await api.subscribers(1);
  await api.publishMany(230, (n) => (n < 8 ? { data: { n, text: "x".repeat(1_000_000) } } : {}));
  await watcher.received(230);
  expect(watcher.messages.flatMap(({ errors = [] }) => errors)).toEqual([]);
  expect(changesOf(watcher).map(({ delivery }) => delivery.event.data.n)).toEqual([...Array(230).keys()]);
});

test.each(["revoked", "expired", "left without a workspace"])(
  "a subscription ends when its key is %s",
  async (fate) => {
    const { api, clock } = await startHookline();
    const workspaceId = await api.createWorkspace();
    await api.createEndpoint({ workspaceId, url: (await startReceiver()).url });
    const viewer = await api.createKey("VIEWER", { workspaceId, expiresAt: clock.iso(hour) });
    const socket = viewer.overWebSocket(subscription("status"));
    const stream = (await openStream(viewer, subscription("status"))).read();
    await api.subscribers(2);

    if (fate === "expired") clock.advance(hour);
    else if (fate === "revoked")
      await api.query(`mutation { revokeApiKey(id: "${viewer.keyId}") { __typename } }`);
    else await api.query(`mutation { deleteWorkspace(id: "${workspaceId}") { __typename } }`);
    if (fate !== "left without a workspace") await api.publish({ workspaceId });
    await until(() => socket.closeCode && stream.isComplete);
    expect([socket.closeCode, socket.messages]).toEqual([4403, []]);
    expect(stream.messages).toMatchObject([{ errors: [{ extensions: { code: "UNAUTHENTICATED" } }] }]);
    await api.subscribers(0);
  },
);

test("subscribers that do not read hold nothing up, and learn how much they missed", async () => {
  const { api } = await startHookline();
  const { url } = await startReceiver();
  for (let n = 0; n < 5; n++) await api.createEndpoint({ url, description: "x".repeat(2000) });
  // Long enough that the sockets' own buffers hold only a few hundred.
  const padding = [..."abcdefghij"].map((alias) => `${alias}: description`);
  const query = subscription(`skipped delivery { id endpoint { ${padding} } }`, "(statuses: [DELIVERED])");
  const watchers = await Promise.all(Object.values(unread).map((open) => open(api, query)));
  await api.subscribers(2);
  // In steps that a reader could keep up with, so that only back-pressure can make the buffer overflow.
  const reader = api.overWebSocket(subscription("skipped", "(statuses: [DELIVERED])"));
  await api.subscribers(3);
  for (let step = 1; step <= 10; step++) {
    await api.publishMany(100);
    await reader.received(500 * step);
  }
  expect(changesOf(reader)).toEqual(Array(5000).fill({ skipped: 0 }));

  for (const watcher of watchers) {
    watcher.read();
    await until(() => changesOf(watcher).reduce((sum, { skipped }) => sum + skipped + 1, 0) === 5000, 60_000);
    const changes = changesOf(watcher);
    expect(new Set(changes.map(({ delivery }) => delivery.id)).size).toBe(changes.length);
    expect(changes.length).toBeLessThan(4000);
    expect(changes.slice(-1999).filter(({ skipped }) => skipped > 0)).toEqual([]);
  }
}, 180_000);

test("a thousand subscribers leave a quiet feed, and nothing is left listening", async () => {
  const { api } = await startHookline();
  const query = subscription("status");
  const [polite, abrupt, hasty] = [await openSocket(api), await openSocket(api), await openSocket(api)];
  const ids = [...Array(475).keys()].map(String);
  for (const id of ids) for (const peer of [polite, abrupt]) peer.start(id, { query });
  const streams = await Promise.all(Array.from({ length: 50 }, () => openStream(api, query)));
  await api.subscribers(1000);

  for (const id of ids) {
    polite.socket.send(JSON.stringify({ id, type: "complete" }));
    hasty.start(id, { query });
  }
  hasty.socket.close();
  abrupt.socket.terminate();
  for (const stream of streams) stream.read().close();
  await until(() => hasty.closeCode);
  await api.subscribers(0);
});

test("a stopping server tells its subscribers to come back", async () => {
  const { api, stop } = await startHookline();
  const socket = api.overWebSocket(subscription("status"));
  const stream = (await openStream(api, subscription("status"))).read();
  await api.subscribers(2);
  await stop();
  await until(() => socket.closeCode && stream.isBroken);
  expect([socket.closeCode, stream.isComplete]).toEqual([1013, false]);
});
