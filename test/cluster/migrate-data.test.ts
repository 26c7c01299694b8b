import { expect, test } from "vitest";
import { minute } from "../support/clock.ts";
import { postgresDatabase, sqliteDatabase } from "../support/database.ts";
import { runCli, startHookline } from "../support/hookline.ts";
import { expectPendingDelivered, fillInstallation, readEverything } from "../support/installation.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const migrate = (from, to) =>
  runCli(["migrate-data", "--to", to.url], { env: { DATABASE_URL: from.url } }).exited;

test("a stopped SQLite installation moves to PostgreSQL whole", async () => {
  const [source, target] = [sqliteDatabase(), await postgresDatabase()];
  const old = await startHookline({ database: source });
  const since = old.clock.iso(-minute);
  const receiver = await startReceiver();
  const filled = await fillInstallation(old, receiver);
  const bulk = await startReceiver();
  await old.api.createEndpoint({ url: bulk.url });
  await old.api.publishMany(4321);
  await until(async () => (await old.api.countDeliveries({ statuses: ["DELIVERED"] })) === 4321);
  const removed = await old.api.createEndpoint({ url: bulk.url });
  await old.api.query(`mutation { deleteEndpoint(id: "${removed.id}") { deletedId } }`);
  await until(
    async () => (await source.sql('SELECT 1 FROM "Endpoint" WHERE "deletedAt" IS NOT NULL')).length === 0,
  );
  const before = await readEverything(old.api, since);

  expect(await migrate(source, target)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Another Hookline server"),
  });
  await old.stop();
  const { code, stderr } = await migrate(source, target);
  expect({ code, stderr }).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Delivery: (4,3\d\d) of \1/),
  });

  const moved = await startHookline({ database: target, clock: old.clock });
  expect(await readEverything(moved.api, since)).toEqual(before);
  const next = await moved.api.createEndpoint({ url: bulk.url });
  expect(Number(next.id.slice(3))).toBeGreaterThan(Number(removed.id.slice(3)));
  await expectPendingDelivered(moved, receiver, filled);
});

test("a target that is not empty, a missing source and a bad URL are refused", async () => {
  const [source, target] = [sqliteDatabase(), await postgresDatabase()];
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  expect(await migrate(source, target)).toMatchObject(refusal("There is no Hookline database"));
  await (await startHookline({ database: source })).stop();
  expect(await migrate(source, { url: "mysql://localhost/db" })).toMatchObject(
    refusal("--to takes a postgres:// URL"),
  );
  await (await startHookline({ database: target })).stop();
  expect(await migrate(source, target)).toMatchObject(refusal("is not empty"));
});
