import { expect, test } from "vitest";
import { day, hour, second } from "../support/clock.ts";
import {
  countRows,
  deleteEndpoint,
  drained,
  listeningEndpoint,
  nextRequest,
  numberOf,
  numbersAt,
  readEndpoint,
  retry,
  rotate,
  roundTrip,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

test("a paused endpoint gets nothing new, and its pending deliveries wait without losing an attempt", async () => {
  const first = await startHookline();
  const { id, receiver } = await listeningEndpoint(first.api, { maxConcurrency: 1 }, () => {});
  await first.api.publishMany(3);
  const [{ response }] = await receiver.received(1);
  await first.api.updateEndpoint(id, { isActive: false });
  receiver.respond = () => 200;
  response.writeHead(500).end();
  expect(await first.api.publish()).toMatchObject({ deliveryCount: 0 });
  await roundTrip(first.api);

  const { api, clock } = await first.restart();
  clock.advance(day);
  await roundTrip(api);
  expect(receiver.requests).toHaveLength(1);
  expect((await api.deliveries()).map((delivery) => delivery.attemptsLeft)).toEqual([3, 3, 2]);

  await api.updateEndpoint(id, { isActive: true });
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual([0, 0, 1, 2]);
});

test("pausing, resuming and editing under load sends each delivery once", async () => {
  const { api } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { maxConcurrency: 4 });
  await api.publishMany(3000);
  for (const round of upTo(15)) {
    await api.updateEndpoint(id, { isActive: false });
    await Promise.all([
      api.updateEndpoint(id, { isActive: true, ordered: round % 2 === 1 }),
      rotate(api, id),
    ]);
  }
  await drained(api, id);
  expect(numbersAt(receiver).sort((a, b) => a - b)).toEqual(upTo(3000));
});

/** An endpoint with archived attempts, statistics, one request in flight and a backlog behind it. */
async function busyEndpoint({ api, clock }, workspaceId) {
  const endpoint = await listeningEndpoint(
    api,
    { workspaceId, maxConcurrency: 1, retryDelaysSeconds: [10], events: ["link.*"] },
    () => 500,
  );
  const { receiver } = endpoint;
  const attempted = (attemptCount) =>
    until(
      async () =>
        (await readEndpoint(api, endpoint.id, "deliveries { nodes { attemptCount } }")).deliveries.nodes[0]
          .attemptCount === attemptCount,
    );
  await api.publish({ workspaceId });
  await attempted(1);
  clock.advance(11 * second);
  await attempted(2);
  receiver.respond = () => {};
  await api.publishMany(1200, () => ({ workspaceId }));
  return { ...endpoint, inFlight: (await receiver.received(3))[2] };
}

test("deleting an endpoint stops its sends, hides its log and removes its rows, and no other's", async () => {
  const hookline = await startHookline();
  const { api, database } = hookline;
  const { id, receiver, inFlight } = await busyEndpoint(hookline, "ws_0");
  const kept = await listeningEndpoint(api);
  await nextRequest(api, kept.receiver);
  expect(await countRows(database, '"Attempt"')).toBe(1);

  await deleteEndpoint(api, id);
  expect((await api.deliveries()).map((delivery) => delivery.endpoint.id)).toEqual([kept.id]);
  const deliveryId = inFlight.headers["webhook-id"];
  expect(await api.query(`{ delivery(id: "${deliveryId}") { id } }`)).toEqual({ delivery: null });
  await expect(retry(api, deliveryId)).rejects.toMatchObject({ code: "NOT_FOUND" });
  inFlight.response.end();

  await until(async () => (await countRows(database, '"Endpoint"')) === 1);
  expect(await countRows(database, '"Delivery"')).toBe(1);
  for (const table of [
    '"Attempt"',
    ...["Tally", "Rollup"].map((name) => `"${name}" WHERE "endpointId" = ${numberOf(id)}`),
  ])
    expect(await countRows(database, table), table).toBe(0);
  expect(await countRows(database, `"Event" WHERE "type" = 'link.created'`)).toBe(1202);
  await roundTrip(api);
  expect(receiver.requests).toHaveLength(3);
});

test("deleting a workspace removes all that it holds, across a restart, and then frees its number", async () => {
  const first = await startHookline();
  const { database } = first;
  const workspaceId = await first.api.createWorkspace({ id: "42" });
  await first.api.createKey("VIEWER", { workspaceId });
  const { receiver, inFlight } = await busyEndpoint(first, workspaceId);

  const { errors } = await first.api.request(`mutation {
    deleteWorkspace(id: "42") { deletedId }
    createWorkspace(input: { id: "42", name: "Too soon" }) { workspace { id } } }`);
  expect(errors).toMatchObject([{ path: ["createWorkspace"], extensions: { code: "CONFLICT" } }]);
  inFlight.response.end();

  const { api, clock } = await first.restart();
  await until(async () => (await countRows(database, '"Workspace" WHERE "id" = 42')) === 0);
  for (const table of ["Endpoint", "Event", "ApiKey", "Tally", "Rollup"])
    expect(await countRows(database, `"${table}" WHERE "workspaceId" = 42`), table).toBe(0);
  for (const table of ["Delivery", "Attempt"]) expect(await countRows(database, `"${table}"`), table).toBe(0);

  await api.createWorkspace({ id: "42" });
  expect(await api.publish({ workspaceId })).toMatchObject({ deliveryCount: 0 });
  const stats = await api.query(
    `{ deliveryStats(workspaceId: "42", since: "${clock.iso(-hour)}") { total { attempts } } }`,
  );
  expect(stats.deliveryStats.total.attempts).toBe(0);
  expect(receiver.requests).toHaveLength(3);
});
