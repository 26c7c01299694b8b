import { expect, test } from "vitest";
import {
  drained,
  listeningEndpoint,
  nextRequest,
  numbersAt,
  roundTrip,
  upTo,
} from "../support/delivery-actions.ts";
import { spawnHookline, startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

test("SIGTERM finishes and records the attempts in flight, starts no more, and exits 0", async () => {
  const first = await spawnHookline();
  const { id, receiver } = await listeningEndpoint(first.api, { maxConcurrency: 2 }, () => {});
  await first.api.publishMany(5);
  const inFlight = [...(await receiver.received(2))];
  const exited = first.kill("SIGTERM");
  await until(() => first.stdout.includes("Stopping"));
  await expect(first.api.publish()).rejects.toThrow();
  receiver.respond = () => 200;
  for (const { response } of inFlight) response.end();
  expect(await exited).toMatchObject({ code: 0, stderr: "" });
  expect(receiver.requests).toHaveLength(2);

  const { api } = await startHookline({ database: first.database });
  await drained(api, id);
  expect(numbersAt(receiver).sort()).toEqual(upTo(5));
});

test("after kill -9, what was in flight or only committed is sent, under the same numbers", async () => {
  const first = await spawnHookline();
  const { id, receiver } = await listeningEndpoint(first.api, { maxConcurrency: 2 });
  await nextRequest(first.api, receiver, { data: { n: "done" } });
  await drained(first.api, id);
  receiver.respond = () => {};
  await first.api.publishMany(3);
  await receiver.received(3);
  await first.api.publish({ data: { n: 3 } });
  await first.kill("SIGKILL");

  receiver.respond = () => 200;
  const { api } = await spawnHookline({ database: first.database });
  // On PostgreSQL the dead process's lease has to run out first.
  await drained(api, id, 40_000);
  expect(numbersAt(receiver).sort()).toEqual([0, 0, 1, 1, 2, 3, "done"]);
  const deliveries = await api.deliveries();
  expect(deliveries).toMatchObject(Array(5).fill({ status: "DELIVERED", attemptCount: 1 }));
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"]))).toEqual(
    new Set(deliveries.map((delivery) => delivery.id)),
  );
});

test("a retry keeps its time across a restart", async () => {
  const first = await startHookline();
  const { receiver } = await listeningEndpoint(first.api, {}, () => 500);
  await first.api.publish();
  const { nextAttemptAt } = await first.api.awaitDelivery({ attemptCount: 1 });
  const { api, clock } = await first.restart();
  clock.advance(Date.parse(nextAttemptAt) - clock.now() - 1);
  await roundTrip(api);
  expect(receiver.requests).toHaveLength(1);
  clock.advance(1);
  await api.awaitDelivery({ attemptCount: 2 });
});
