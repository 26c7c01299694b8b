import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { minute } from "../support/clock.ts";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

test("an event is signed, delivered, retried, logged, counted and watched", async () => {
  const { api, clock } = await startHookline();
  const receiver = await startReceiver(() => 500);
  const { id, secret } = await api.createEndpoint({ url: receiver.url });
  const watcher = api.overWebSocket(
    "subscription { deliveryStatusChanged { status delivery { attemptCount event { data } } } }",
  );
  await api.subscribers(1);

  expect(await api.publish({ data: { slug: "café", token: "t" } })).toMatchObject({ deliveryCount: 1 });
  const [request] = await receiver.received(1);
  expect(new Webhook(secret).verify(request.body, request.headers).data).toEqual({ slug: "café" });
  await api.awaitDelivery({ status: "PENDING", attemptCount: 1, attemptsLeft: 2 });

  receiver.respond = () => 204;
  clock.advance(6 * minute);
  const delivery = await api.awaitDelivery({ status: "DELIVERED" });
  expect(delivery.attempts.map((attempt) => attempt.httpStatus)).toEqual([500, 204]);

  const changes = (await watcher.received(3)).map((message) => message.data.deliveryStatusChanged);
  expect(changes).toEqual(
    ["PENDING", "PENDING", "DELIVERED"].map((status, attemptCount) => ({
      status,
      delivery: { attemptCount, event: { data: { slug: "café" } } },
    })),
  );
  const overview = await api.query(
    `query ($id: ID!, $since: DateTime!) {
      deliveryStats(since: $since) { total { delivered failed attempts } }
      endpoint(id: $id) { health pendingCount deliveries { totalCount } }
      events(filter: { type: "link.created" }) { nodes { deliveries { nodes { id } } } }
    }`,
    { id, since: clock.iso(-10 * minute) },
  );
  expect(overview).toEqual({
    deliveryStats: { total: { delivered: 1, failed: 0, attempts: 2 } },
    endpoint: { health: "HEALTHY", pendingCount: 0, deliveries: { totalCount: 1 } },
    events: { nodes: [{ deliveries: { nodes: [{ id: delivery.id }] } }] },
  });
});
