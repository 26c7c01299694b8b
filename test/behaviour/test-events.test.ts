import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { minute } from "../support/clock.ts";
import { backfill, listeningEndpoint, nextRequest, sendTest } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";

test("a test event goes to one endpoint alone, whatever its filters, and is never backfilled", async () => {
  const { api } = await startHookline();
  const picky = await listeningEndpoint(api, {
    events: ["member.invited"],
    sampleRate: 0,
    filters: [{ path: "never", operator: "EXISTS" }],
  });
  const other = await listeningEndpoint(api);
  const delivery = await sendTest(api, picky.id);
  expect(delivery.event.isTest).toBe(true);
  const [plain] = await picky.receiver.received(1);
  expect(new Webhook(picky.secret).verify(plain.body, plain.headers).type).toBe("hookline.test");
  expect(plain.headers).toMatchObject({ "x-webhook-test": "true", "webhook-id": delivery.id });

  await sendTest(api, picky.id, "link.created");
  const { eventTypes } = await api.query("{ eventTypes { name example } }");
  expect((await picky.receiver.received(2))[1].json.data).toEqual(
    eventTypes.find(({ name }) => name === "link.created").example,
  );

  expect(await backfill(api, other.id)).toBe(0);
  expect((await nextRequest(api, other.receiver)).headers).not.toHaveProperty("x-webhook-test");
  expect(await api.countDeliveries({ endpointId: other.id })).toBe(1);
});

test("a test event is retried like any other, and refused for a paused endpoint or an unknown type", async () => {
  const { api, clock } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, {}, () => 500);
  await sendTest(api, id);
  await api.awaitDelivery({ attemptCount: 1 });
  clock.advance(6 * minute);
  expect((await receiver.received(2))[1].headers["x-webhook-test"]).toBe("true");

  await expect(sendTest(api, id, "link.craeted")).rejects.toMatchObject({
    code: "BAD_USER_INPUT",
    message: expect.stringContaining("link.created"),
  });
  await api.updateEndpoint(id, { isActive: false });
  await expect(sendTest(api, id)).rejects.toMatchObject({ code: "CONFLICT" });
});
