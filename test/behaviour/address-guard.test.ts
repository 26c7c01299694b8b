import { once } from "node:events";
import { expect, test } from "vitest";
import { minute, second } from "../support/clock.ts";
import { listeningEndpoint, nextRequest, roundTrip } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const noNetworks = { HOOKLINE_ALLOW_NETWORKS: undefined };
const answer = (...addresses) =>
  addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
const blocked = {
  failureReason: "BLOCKED_ADDRESS",
  error: expect.stringContaining("HOOKLINE_ALLOW_NETWORKS"),
};

test("by default a literal loopback address is refused when written, however it is spelt", async () => {
  const { api } = await startHookline({ env: noNetworks });
  const { id } = await api.createEndpoint({ url: "https://receiver.test/", isActive: false });
  const hosts = [
    "127.0.0.1",
    "127.1",
    "0x7f.1",
    "2130706433",
    "0177.0.0.1",
    "[::ffff:127.0.0.1]",
    "example.com@127.0.0.1",
  ];
  const refusal = { code: "BAD_USER_INPUT", message: blocked.error };
  for (const url of [...hosts.map((host) => `https://${host}/`), "http://receiver.test/"]) {
    await expect(api.createEndpoint({ url, isActive: false }), url).rejects.toMatchObject(refusal);
    await expect(api.updateEndpoint(id, { url }), url).rejects.toMatchObject(refusal);
  }
});

test("a name that resolves to a private address fails after one attempt, with no connection made", async () => {
  const { api } = await startHookline({
    env: noNetworks,
    resolver: async () => answer("127.0.0.1", "::ffff:127.0.0.1"),
  });
  const receiver = await startReceiver();
  await api.createEndpoint({ url: `https://receiver.test:${receiver.port}/` });
  await api.publish();
  const { attempts } = await api.awaitDelivery({ status: "FAILED" });
  expect(attempts).toMatchObject([blocked]);
  expect(attempts[0].error).not.toContain("127.0.0.1");
  expect(receiver.connections).toBe(0);
});

test("a literal address that is no longer allowed is refused when sending", async () => {
  const first = await startHookline();
  const { receiver } = await listeningEndpoint(first.api);
  const { api } = await first.restart({ env: noNetworks });
  await api.publish();
  expect((await api.awaitDelivery({ status: "FAILED" })).attempts).toMatchObject([blocked]);
  expect(receiver.connections).toBe(0);
});

test("each connection resolves once, and dials only an address that passed", async () => {
  const answers = [answer("127.0.0.2", "127.0.0.1"), answer("127.0.0.2")];
  const { api } = await startHookline({
    env: { HOOKLINE_ALLOW_NETWORKS: "127.0.0.1/32" },
    resolver: async () => answers.shift(),
  });
  const receiver = await startReceiver(
    (_, response) => void response.writeHead(200, { connection: "close" }).end(),
  );
  const forbidden = await startReceiver();
  forbidden.close();
  await once(forbidden.server.listen(receiver.port, "127.0.0.2"), "listening");
  await api.createEndpoint({ url: `http://receiver.test:${receiver.port}/` });

  expect((await nextRequest(api, receiver)).headers.host).toBe(`receiver.test:${receiver.port}`);
  await api.awaitDelivery({ status: "DELIVERED" });
  expect(answers).toHaveLength(1);
  await api.publish();
  expect((await api.awaitDelivery({ status: "FAILED" })).attempts).toMatchObject([blocked]);
  expect([receiver.connections, forbidden.connections]).toEqual([1, 0]);
});

test("a resolver that fails once costs one ordinary attempt", async () => {
  let calls = 0;
  const resolver = async () => {
    if (calls++ === 0) throw Object.assign(new Error("Try again"), { code: "EAI_AGAIN" });
    return answer("127.0.0.1");
  };
  const { api, clock } = await startHookline({ resolver });
  await api.createEndpoint({ url: `http://receiver.test:${(await startReceiver()).port}/` });
  await api.publish();
  await api.awaitDelivery({ status: "PENDING", attemptCount: 1 });
  clock.advance(6 * minute);
  expect((await api.awaitDelivery({ status: "DELIVERED" })).attempts).toMatchObject([
    { failureReason: "DNS", error: "receiver.test could not be resolved (EAI_AGAIN)." },
    { httpStatus: 200 },
  ]);
});

test("the time-out covers the look-up, and an answer that comes too late is not dialled", async () => {
  const waiting = [];
  const { api, clock } = await startHookline({
    resolver: () => new Promise((resolve) => waiting.push(resolve)),
  });
  const receiver = await startReceiver();
  await api.createEndpoint({ url: `http://receiver.test:${receiver.port}/` });
  await api.publish();
  await until(() => waiting.length === 1);
  clock.advance(10 * second);
  expect((await api.awaitDelivery({ attemptCount: 1 })).attempts).toMatchObject([
    { failureReason: "TIMEOUT" },
  ]);
  waiting[0](answer("127.0.0.1"));
  await roundTrip(api);
  expect(receiver.connections).toBe(0);
});
