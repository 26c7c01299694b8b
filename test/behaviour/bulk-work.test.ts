import { expect, test } from "vitest";
import { day } from "../support/clock.ts";
import {
  countRows,
  drained,
  listeningEndpoint,
  nextRequest,
  numberOf,
  readEndpoint,
  retryFailed,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const size = 200_000;
const patienceMs = 300_000;

/** Stores old events, each with a FAILED delivery to the endpoint. Publishing them would take too long. */
async function seedFailures(database, endpointId, createdAt) {
  await database.sql(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${size})
    INSERT INTO "Event" ("workspaceId", "type", "isTest", "createdAt", "bodyBytes", "body")
    SELECT 0, 'click.created', false, ${createdAt}, 2, '{}' FROM numbers`);
  await database.sql(`INSERT INTO "Delivery" ("eventId", "endpointId", "eventType", "status", "createdAt")
    SELECT "id", ${numberOf(endpointId)}, "type", 2, "createdAt" FROM "Event" WHERE "type" = 'click.created' ORDER BY "id"`);
}

async function start() {
  const hookline = await startHookline({ env: { HOOKLINE_RETENTION_DAYS: "30" } });
  const { api, clock, database } = hookline;
  const backlogged = await listeningEndpoint(api, { events: ["click.*"] }, () => {});
  const live = await listeningEndpoint(api, { events: ["link.*"] });
  await seedFailures(database, backlogged.id, clock.now());
  const [{ first, last }] = await database.sql(
    'SELECT min("id") AS first, max("id") AS last FROM "Delivery"',
  );
  const isStillFailed = async (id) =>
    (await countRows(database, `"Delivery" WHERE "id" = ${id} AND "status" = 2`)) === 1;

  /** Three deliveries go from publish to log after the work has begun and before it has ended. */
  async function expectLiveTrafficMeanwhile() {
    await until(async () => !(await isStillFailed(first)));
    for (const _ of upTo(3)) {
      await nextRequest(api, live.receiver);
      await drained(api, live.id);
    }
    expect(await isStillFailed(last)).toBe(true);
    await until(async () => !(await isStillFailed(last)), patienceMs);
  }
  return { ...hookline, backlogged, expectLiveTrafficMeanwhile };
}

test("re-arming 200,000 deliveries leaves other endpoints' deliveries flowing", {
  timeout: patienceMs,
}, async () => {
  const { api, backlogged, expectLiveTrafficMeanwhile } = await start();
  const [count] = await Promise.all([retryFailed(api, backlogged.id), expectLiveTrafficMeanwhile()]);
  expect(count).toBe(size);
  expect(await readEndpoint(api, backlogged.id, "pendingCount")).toEqual({ pendingCount: size });
});

test("pruning 200,000 deliveries leaves other endpoints' deliveries flowing", {
  timeout: patienceMs,
}, async () => {
  const { clock, database, expectLiveTrafficMeanwhile } = await start();
  clock.advance(31 * day);
  await expectLiveTrafficMeanwhile();
  expect([await countRows(database, '"Event"'), await countRows(database, '"Delivery"')]).toEqual([3, 3]);
});
