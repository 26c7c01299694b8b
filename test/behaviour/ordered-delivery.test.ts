import fc from "fast-check";
import { expect, test } from "vitest";
import { second } from "../support/clock.ts";
import {
  cancel,
  drained,
  listeningEndpoint,
  numbersAt,
  readEndpoint,
  retry,
  roundTrip,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

test("a retrying delivery holds back the later ones until it ends", async () => {
  const { api, clock } = await startHookline();
  const { id, receiver } = await listeningEndpoint(
    api,
    { ordered: true, retryDelaysSeconds: [60] },
    ({ json }) => (json.data.n < 2 ? 500 : 200),
  );
  const awaitingRetry = (count) =>
    until(
      async () =>
        receiver.requests.length === count &&
        (await api.deliveries({ statuses: ["PENDING"] })).find(
          (delivery) => delivery.attemptCount === 1 && delivery.nextAttemptAt > clock.iso(),
        ),
    );
  await api.publishMany(3);
  await awaitingRetry(1);
  await api.publish({ data: { n: 3 } });
  await roundTrip(api);
  expect(numbersAt(receiver)).toEqual([0]);

  clock.advance(66 * second);
  await cancel(api, (await awaitingRetry(3)).id);
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual([0, 0, 1, 2, 3]);
});

test("one at a time, and a re-armed delivery goes before the later ones that wait", async () => {
  const { api } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { ordered: true }, ({ json }) =>
    json.data.n === 1 ? undefined : 200,
  );
  await api.publishMany(4);
  const [first, held] = await receiver.received(2);
  await retry(api, first.headers["webhook-id"]);
  await roundTrip(api);
  expect(numbersAt(receiver)).toEqual([0, 1]);
  held.response.end();
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual([0, 1, 0, 2, 3]);
});

test("a receiver that fails at random gets 1,000 events in order, across a restart", async () => {
  const first = await startHookline();
  const fails = fc.sample(fc.noBias(fc.nat(11)), { seed: 3, numRuns: 2000 }).map((roll) => roll === 0);
  const accepted = [];
  const { id, receiver } = await listeningEndpoint(
    first.api,
    { ordered: true, retryDelaysSeconds: Array(20).fill(1) },
    ({ json }) => {
      if (fails.pop()) return 500;
      accepted.push(json.data.n);
      return 200;
    },
  );
  const runUntil = ({ api, clock }, count) =>
    until(async () => {
      const { deliveries } = await readEndpoint(
        api,
        id,
        "deliveries(last: 1, filter: { statuses: [PENDING] }) { nodes { nextAttemptAt } }",
      );
      if (deliveries.nodes[0]?.nextAttemptAt > clock.iso()) clock.advance(1100);
      return accepted.length >= count;
    }, 80_000);

  await first.api.publishMany(700);
  await runUntil(first, 400);
  const restarted = await first.restart();
  await restarted.api.publishMany(300, (n) => ({ data: { n: 700 + n } }));
  await runUntil(restarted, 1000);
  expect(accepted).toEqual(upTo(1000));
  expect(receiver.requests.length).toBeGreaterThan(1050);
  expect(numbersAt(receiver)).toEqual(numbersAt(receiver).sort((a, b) => a - b));
}, 180_000);
