import { expect, test } from "vitest";
import { day, hour } from "../support/clock.ts";
import {
  countRows,
  drained,
  listeningEndpoint,
  retry,
  roundTrip,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const linkEvents = `"Event" WHERE "type" LIKE 'link.%'`;

test("nothing is removed unless retention is set", async () => {
  const { api, clock, database } = await startHookline();
  await api.publish();
  clock.advance(3650 * day);
  await roundTrip(api);
  expect(await countRows(database, `${linkEvents} AND "workspaceId" = 0`)).toBe(1);
});

test("old events go with all their deliveries, but never while one is pending", async () => {
  const { api, clock, database } = await startHookline({ env: { HOOKLINE_RETENTION_DAYS: "30" } });
  const since = clock.iso();
  const all = await listeningEndpoint(api, { events: ["link.*"] });
  const waiting = await listeningEndpoint(api, { events: ["link.updated"], maxConcurrency: 1 }, () => {});
  // More events with a pending delivery than one batch looks at, ahead of those that may go.
  await api.publishMany(300, () => ({ type: "link.updated" }));
  const [{ response }] = await waiting.receiver.received(1);
  await api.updateEndpoint(waiting.id, { isActive: false });
  response.writeHead(500).end();
  await api.publishMany(700, (n) => ({ idempotencyKey: `key-${n}` }));
  await drained(api, all.id);
  await retry(api, (await api.deliveries())[0].id);
  await drained(api, all.id);
  expect(await countRows(database, '"Attempt"')).toBe(1);

  clock.advance(29 * day);
  await api.publish({ type: "link.deleted" });
  await drained(api, all.id);
  expect(await countRows(database, linkEvents)).toBe(1001);
  clock.advance(2 * day);
  await until(async () => (await countRows(database, linkEvents)) === 301);
  expect([await countRows(database, '"Delivery"'), await countRows(database, '"Attempt"')]).toEqual([601, 0]);
  const { deliveryStats } = await api.query(
    `{ deliveryStats(since: "${since}", interval: DAY) { total { delivered } } }`,
  );
  expect(deliveryStats.total.delivered).toBe(1002);

  waiting.receiver.respond = () => 200;
  await api.updateEndpoint(waiting.id, { isActive: true });
  await drained(api, waiting.id);
  clock.advance(hour);
  await until(async () => (await countRows(database, linkEvents)) === 1);
  expect(await api.publish({ idempotencyKey: "key-0" })).toMatchObject({ isDuplicate: false });
});

test("large events are removed a few at a time, by retention and with their workspace", async () => {
  const { api, clock, database, server } = await startHookline({ env: { HOOKLINE_RETENTION_DAYS: "1" } });
  const text = "x".repeat(1_000_000);
  // 27 MB, of which one commit may remove 8 MiB.
  async function expectRemovalInFourCommits(workspaceId, remove) {
    for (const _ of upTo(3)) await api.publishMany(9, () => ({ workspaceId, data: { text } }));
    let commits = 0;
    server.services.store.on("commit", () => commits++);
    await remove();
    await until(async () => (await countRows(database, linkEvents)) === 0);
    await until(() => commits >= 4);
  }
  await expectRemovalInFourCommits("ws_0", () => clock.advance(2 * day));
  const id = await api.createWorkspace();
  const deleteWorkspace = () => api.query(`mutation { deleteWorkspace(id: "${id}") { deletedId } }`);
  await expectRemovalInFourCommits(id, deleteWorkspace);
});
