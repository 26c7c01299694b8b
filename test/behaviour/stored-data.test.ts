// Each folder in test/fixtures/stored holds the databases of one release, and what the API said of them then.
// They are never edited: every later release must open them.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findPostgres } from "../../scripts/postgres-cluster.ts";
import { minute, TestClock } from "../support/clock.ts";
import { createDatabase, isPostgres } from "../support/database.ts";
import { startHookline } from "../support/hookline.ts";
import { expectPendingDelivered, fillInstallation, readEverything } from "../support/installation.ts";
import { startReceiver } from "../support/receiver.ts";

const root = "test/fixtures/stored";
const [dataFile, factsFile] = isPostgres ? ["postgres.sql", "postgres.json"] : ["sqlite.db", "sqlite.json"];
// Stored in the endpoints' URLs, and below the range that the system hands out.
const port = isPostgres ? 24_118 : 24_117;
const postgres = (program, ...args) => execFileSync(join(findPostgres() ?? "", program), args);

const newRelease = process.env.HOOKLINE_STORE_RELEASE;
if (newRelease) {
  test(`stores the data of ${newRelease}`, async () => {
    const folder = join(root, newRelease);
    const hookline = await startHookline();
    const { api, clock, database } = hookline;
    const since = clock.iso(-minute);
    const filled = await fillInstallation(hookline, await startReceiver(undefined, { port }));
    const answers = await readEverything(api, since);
    expect(answers.join()).not.toContain('"errors"');
    await hookline.stop();

    mkdirSync(folder, { recursive: true });
    const facts = JSON.stringify({ now: clock.now(), since, filled, answers }, null, 2);
    writeFileSync(join(folder, factsFile), `${facts}\n`, { flag: "wx" });
    if (isPostgres) postgres("pg_dump", "--no-owner", "--file", join(folder, dataFile), database.url);
    else await database.sql(`VACUUM INTO '${join(folder, dataFile)}'`);
  });
}

test.for(readdirSync(root))(
  "data stored by %s opens whole, and what is pending is delivered",
  async (release) => {
    const { now, since, filled, answers } = JSON.parse(readFileSync(join(root, release, factsFile), "utf8"));
    const database = await createDatabase();
    const path = join(root, release, dataFile);
    if (isPostgres) postgres("psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file", path, database.url);
    else copyFileSync(path, database.path);

    const receiver = await startReceiver(undefined, { port });
    const hookline = await startHookline({ database, clock: new TestClock(now) });
    expect(await readEverything(hookline.api, since)).toEqual(answers);
    await expectPendingDelivered(hookline, receiver, filled);
  },
);
