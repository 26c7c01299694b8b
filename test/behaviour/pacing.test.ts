import { expect, test } from "vitest";
import { hour, second } from "../support/clock.ts";
import {
  drained,
  listeningEndpoint,
  numbersAt,
  readEndpoint,
  roundTrip,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

/** On PostgreSQL a lane waits one interval when it takes a lease, so the lease is taken first and then kept. */
async function startWithRate(maxPerSecond) {
  const { api, clock } = await startHookline({ leaseMs: hour });
  const { id, receiver } = await listeningEndpoint(api);
  await api.publish({ type: "link.updated" });
  await drained(api, id);
  receiver.requests.length = 0;
  await api.updateEndpoint(id, { maxPerSecond });
  return { api, clock, id, receiver };
}

test("maxPerSecond holds in every second, uses no attempts, and can be lifted", async () => {
  const { api, clock, id, receiver } = await startWithRate(4);
  const delivered = { statuses: ["DELIVERED"], eventType: "link.created" };
  await api.publishMany(30);
  for (const count of upTo(9)) {
    await until(async () => (await api.countDeliveries(delivered)) === count + 1);
    clock.advance(253);
  }
  await receiver.received(10);
  await until(async () => (await readEndpoint(api, id, "pendingCount")).pendingCount === 20);
  const starts = (await api.deliveries(delivered))
    .map(({ attempts }) => Date.parse(attempts[0].startedAt))
    .reverse();
  for (const index of upTo(6)) expect(starts[index + 4] - starts[index]).toBeGreaterThanOrEqual(second);

  // Time spent idle is not saved up for a burst.
  clock.advance(hour);
  await receiver.received(11);
  await roundTrip(api);
  expect(numbersAt(receiver)).toEqual(upTo(11));

  await api.updateEndpoint(id, { maxPerSecond: null });
  clock.advance(second);
  await drained(api, id);
  expect(await api.deliveries(delivered)).toMatchObject(
    Array(30).fill({ status: "DELIVERED", attemptCount: 1 }),
  );
});

test("the rate also holds for events that come one by one", async () => {
  const { api, clock, id, receiver } = await startWithRate(1);
  await api.publish();
  await drained(api, id);
  await api.publish();
  clock.advance(second - 1);
  await roundTrip(api);
  expect(receiver.requests).toHaveLength(1);
  clock.advance(20);
  await receiver.received(2);
});

test.each([
  [3, 3],
  [undefined, 64],
])("maxConcurrency %s is reached and not passed", async (maxConcurrency, most) => {
  const { api } = await startHookline();
  let answered = 0;
  const { id, receiver } = await listeningEndpoint(api, { maxConcurrency }, () =>
    answered++ < 100 ? 200 : undefined,
  );
  await api.publishMany(300);
  await receiver.received(100 + most);
  await roundTrip(api);
  expect(numbersAt(receiver).sort((a, b) => a - b)).toEqual(upTo(100 + most));

  const held = receiver.requests.slice(100);
  receiver.respond = () => 200;
  for (const { response } of held) response.end();
  await drained(api, id);
  expect(receiver.requests).toHaveLength(300);
});

test("a hanging receiver with a large backlog holds few sockets, and delays nobody else", async () => {
  const { api, clock } = await startHookline();
  const hanging = await listeningEndpoint(api, {}, () => {});
  await api.publishMany(5000);
  await hanging.receiver.received(8);
  const healthy = await listeningEndpoint(api);
  await api.publish();
  await drained(api, healthy.id);
  expect([healthy.receiver.requests.length, hanging.receiver.requests.length]).toEqual([1, 8]);

  clock.advance(10 * second);
  await hanging.receiver.received(9);
  await roundTrip(api);
  expect(hanging.receiver.requests).toHaveLength(9);
});

test("a backlog of large events goes out oldest first, each once", async () => {
  const { api } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { maxConcurrency: 1 }, () => {});
  // More than a lane keeps in memory.
  const text = "x".repeat(1_000_000);
  for (const batch of upTo(6)) await api.publishMany(10, (n) => ({ data: { n: batch * 10 + n, text } }));
  const [{ response }] = await receiver.received(1);
  receiver.respond = () => 200;
  response.end();
  await drained(api, id, 50_000);
  expect(numbersAt(receiver)).toEqual(upTo(60));
});
