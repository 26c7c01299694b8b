import { expect, test } from "vitest";
import { lanesByProcess } from "../support/cluster.ts";
import { listeningEndpoint, roundTrip } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

test("a process that is handed a lane keeps to the rate of the one before it", async () => {
  const { api, clock, database } = await startHookline();
  const endpoints = await Promise.all(
    [1, 2].map(() => listeningEndpoint(api, { maxConcurrency: 1 }, () => {})),
  );
  await api.publishMany(5);
  for (const { id, receiver } of endpoints) {
    const [{ response }] = await receiver.received(1);
    await api.updateEndpoint(id, { maxPerSecond: 1 });
    receiver.respond = () => 200;
    response.end();
    await receiver.received(2);
  }

  const newcomer = await startHookline({ clock, database });
  await until(async () => (await lanesByProcess(database)).length === 2);
  await roundTrip(newcomer.api);
  expect(endpoints.map(({ receiver }) => receiver.requests.length)).toEqual([2, 2]);
  await until(() => {
    clock.advance(100);
    return endpoints.every(({ receiver }) => receiver.requests.length >= 5);
  });
});
