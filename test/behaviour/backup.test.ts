import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findPostgres } from "../../scripts/postgres-cluster.ts";
import { minute } from "../support/clock.ts";
import { createDatabase, isPostgres } from "../support/database.ts";
import { startHookline } from "../support/hookline.ts";
import { expectPendingDelivered, fillInstallation, readEverything } from "../support/installation.ts";
import { startReceiver } from "../support/receiver.ts";

/** As docs/deploying.md says to do it. */
async function copyWhileRunning(from, to) {
  if (!isPostgres) return from.sql(`VACUUM INTO '${to.path}'`);
  const program = (name) => join(findPostgres() ?? "", name);
  const input = execFileSync(program("pg_dump"), ["--format=custom", from.url]);
  execFileSync(program("pg_restore"), ["--no-owner", "--dbname", to.url], { input });
}

test("a backup of a running server restores whole, and no delivery number is used again", async () => {
  const original = await startHookline();
  const since = original.clock.iso(-minute);
  const receiver = await startReceiver();
  const filled = await fillInstallation(original, receiver);
  const before = await readEverything(original.api, since);
  const backup = await createDatabase();
  await copyWhileRunning(original.database, backup);

  const later = await startReceiver();
  const numberOfNextDelivery = async ({ api }) => {
    await api.createEndpoint({ url: later.url });
    await api.publish();
    return Number((await api.awaitDelivery({ status: "DELIVERED" })).id.slice("dlv_".length));
  };
  const lostNumber = await numberOfNextDelivery(original);
  const restored = await original.restart({ database: backup });
  expect(await readEverything(restored.api, since)).toEqual(before);
  expect(await numberOfNextDelivery(restored)).toBeGreaterThan(lostNumber);
  await expectPendingDelivered(restored, receiver, filled);
});
