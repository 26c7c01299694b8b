import { expect, test } from "vitest";
import { hour } from "../support/clock.ts";
import { isPostgres } from "../support/database.ts";
import { drained, listeningEndpoint, nextRequest, numberOf, numbersAt } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const [refuseResults, acceptResults] = isPostgres
  ? [
      'ALTER TABLE "Delivery" ADD CONSTRAINT refuse CHECK ("attemptCount" = 0) NOT VALID',
      'ALTER TABLE "Delivery" DROP CONSTRAINT refuse',
    ]
  : [
      `CREATE TRIGGER refuse BEFORE UPDATE ON "Delivery" BEGIN SELECT RAISE(ABORT, 'refused'); END`,
      "DROP TRIGGER refuse",
    ];

const attemptsCounted = async (api, clock) =>
  (await api.query(`{ deliveryStats(since: "${clock.iso(-hour)}") { total { attempts } } }`)).deliveryStats
    .total.attempts;

test("when a result cannot be written, the write is repeated and the send is not", async () => {
  const { api, clock, database, logs } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api);
  await database.sql(refuseResults);
  await nextRequest(api, receiver, { data: { n: 0 } });
  await until(() => logs.some((line) => line.includes("could not be recorded yet")));

  // Neither other writes nor a lane that reads its backlog again are disturbed.
  await api.updateEndpoint(id, { description: "Edited" });
  await nextRequest(api, receiver, { data: { n: 1 } });
  await database.sql(acceptResults);
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual([0, 1]);
  expect(await api.deliveries()).toMatchObject(Array(2).fill({ status: "DELIVERED", attemptCount: 1 }));
  expect(await attemptsCounted(api, clock)).toBe(2);
});

test("an ordered endpoint sends nothing more until the last result is committed", async () => {
  const { api, database, logs } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { ordered: true });
  await database.sql(refuseResults);
  await api.publishMany(2);
  await until(() => logs.filter((line) => line.includes("could not be recorded yet")).length > 1);
  expect(numbersAt(receiver)).toEqual([0]);
  await database.sql(acceptResults);
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual([0, 1]);
});

test("a result for a delivery that has moved on meanwhile is neither applied nor counted", async () => {
  const { api, clock, database } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { ordered: true }, () => {});
  await api.publishMany(2);
  const [ended] = await receiver.received(1);
  await database.sql(
    `UPDATE "Delivery" SET "status" = 2, "retryAt" = NULL WHERE "id" = ${ended.headers["x-webhook-delivery"]}`,
  );
  ended.response.end();

  const [, overtaken] = await receiver.received(2);
  await database.sql(
    `UPDATE "Delivery" SET "attemptCount" = 1, "startedAt" = 1, "latencyMs" = 1, "httpStatus" = 500 WHERE "status" = 0`,
  );
  receiver.respond = () => 201;
  overtaken.response.end();
  await drained(api, id);
  expect(await api.deliveries()).toMatchObject([
    { status: "DELIVERED", attempts: [{ httpStatus: 500 }, { httpStatus: 201 }] },
    { status: "FAILED", attempts: [] },
  ]);
  expect(await attemptsCounted(api, clock)).toBe(1);
  expect(await api.metric('hookline_attempts_total{outcome="delivered"}')).toBe(1);
});

test("a delivery that is committed after later numbers were sent is still found", async () => {
  const { api, database } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { isActive: false });
  const { event } = await api.publish({ data: { n: "late" } });
  await api.updateEndpoint(id, { isActive: true });
  await nextRequest(api, receiver, { data: { n: "early" } });
  await database.sql(`INSERT INTO "Delivery" ("id", "eventId", "endpointId", "eventType", "status", "retryAt", "createdAt")
    VALUES (1, ${numberOf(event.id)}, ${numberOf(id)}, 'link.created', 0, 0, 1)`);
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual(["early", "late"]);
});
