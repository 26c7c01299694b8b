import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

test("a write that the database refuses fails alone, masked, and its neighbours in the commit are stored", async () => {
  const { api, database, logs } = await startHookline();
  const receiver = await startReceiver();
  await api.createEndpoint({ url: receiver.url });
  await database.sql(
    `CREATE UNIQUE INDEX "poison" ON "Delivery" ("eventType") WHERE "eventType" = 'link.deleted'`,
  );
  await api.publish({ type: "link.deleted" });

  const types = Array.from({ length: 40 }, (_, n) => (n % 10 === 5 ? "link.deleted" : "link.created"));
  const outcomes = await Promise.allSettled(types.map((type) => api.publish({ type })));
  expect(outcomes.map((outcome) => outcome.reason?.code ?? "stored")).toEqual(
    types.map((type) => (type === "link.deleted" ? "INTERNAL_SERVER_ERROR" : "stored")),
  );
  const { message, errorId } = outcomes[5].reason;
  expect(message).not.toMatch(/unique/i);
  expect(logs.find((line) => line.includes(errorId))).toMatch(/unique/i);
  await receiver.received(37);
  expect(await api.countDeliveries()).toBe(37);
  expect(
    (await api.query('{ events(filter: { type: "link.deleted" }) { totalCount } }')).events.totalCount,
  ).toBe(1);
});

test("concurrent publishes share commits", async () => {
  const { api, server } = await startHookline();
  const { store } = server.services;
  let commits = 0;
  store.on("commit", (_, published) => {
    if (published?.size) commits++;
  });
  await Promise.all(Array.from({ length: 200 }, () => api.publish()));
  expect((await api.query("{ events { totalCount } }")).events.totalCount).toBe(200);
  expect(commits).toBeLessThan(200);
});

test("batches that fan out widely are committed apart, and all of them are stored", async () => {
  const { api, server } = await startHookline();
  const receiver = await startReceiver(() => {});
  for (let count = 0; count < 40; count++) await api.createEndpoint({ url: receiver.url, maxConcurrency: 1 });
  const sizes = [];
  server.services.store.on("commit", ({ created }) => sizes.push(created.length * 40));
  const results = await Promise.all(Array.from({ length: 6 }, () => api.publishMany(300)));
  expect(new Set(results.flat().map((result) => result.event.id)).size).toBe(1800);
  expect(await api.countDeliveries()).toBe(72_000);
  expect(Math.max(...sizes)).toBe(12_000);
});
