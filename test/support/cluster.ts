import { onTestFinished } from "vitest";
import { startPostgres } from "../../scripts/postgres-cluster.ts";
import { TestClock } from "./clock.ts";
import { postgresDatabase } from "./database.ts";
import { startHookline } from "./hookline.ts";

/** Starts servers together, in this process, on one new database and one clock. */
export async function startCluster(size, options = {}) {
  const database = options.database ?? (await postgresDatabase());
  const clock = options.clock ?? new TestClock();
  const nodes = await Promise.all(
    Array.from({ length: size }, () => startHookline({ ...options, database, clock })),
  );
  return { database, clock, nodes, apis: nodes.map((node) => node.api) };
}

/** A database on a server of its own, which a test may restart. */
export async function privatePostgres(options?) {
  const server = await startPostgres(options);
  onTestFinished(() => server.stop());
  return { server, database: await postgresDatabase(server.url) };
}

/** How many lanes each process holds, most first. */
export async function lanesByProcess(database) {
  const rows = await database.sql(
    `SELECT "processId", count(*)::int AS lanes FROM "Lease" WHERE "expiresAt" > now() GROUP BY 1 ORDER BY 2 DESC`,
  );
  return rows.map((row) => row.lanes);
}

export const isReady = async ({ url }) => (await fetch(`${url}/readyz`)).ok;
