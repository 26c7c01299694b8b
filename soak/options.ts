import { onTestFinished } from "vitest";
import { startPostgres } from "../scripts/postgres-cluster.ts";
import { postgresDatabase, sqliteDatabase } from "../test/support/database.ts";

function wholeNumber(name: string, byDefault: number, least: number, most: number): number {
  const value = Number(process.env[name] || byDefault);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`${name} takes a whole number from ${least} to ${most}.`);
}

export const seed = wholeNumber("SOAK_SEED", 1, 0, 2 ** 32);
export const kills = wholeNumber("SOAK_KILLS", 5, 1, 500);
export const enduranceSeconds = wholeNumber("SOAK_SECONDS", 600, 15, 7200);
const postgresProcesses = wholeNumber("SOAK_PROCESSES", 3, 1, 8);

async function openPostgres() {
  if (process.env.HOOKLINE_TEST_POSTGRES_URL) return postgresDatabase(process.env.HOOKLINE_TEST_POSTGRES_URL);
  const cluster = await startPostgres();
  onTestFinished(() => cluster.stop());
  return cluster;
}

const known = [
  { name: "sqlite", processes: 1, open: async () => sqliteDatabase() },
  { name: "postgres", processes: postgresProcesses, open: openPostgres },
];
const chosen = process.env.SOAK_DATABASE || "both";

export const databases = known.filter(({ name }) => chosen === "both" || chosen === name);
if (databases.length === 0) throw new Error("SOAK_DATABASE takes sqlite, postgres or both.");
