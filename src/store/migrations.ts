import { readdirSync, readFileSync } from "node:fs";
import { conflict } from "../core/errors.ts";
import { type Db, raw, sql } from "./db.ts";

const folderOf = (db: Db): URL => new URL(`../../prisma/migrations/${db.dialect.name}/`, import.meta.url);

/** The migrations that the database has had and still needs. Refuses a database from a newer release. */
export async function migrationState(db: Db): Promise<{ applied: string[]; missing: string[] }> {
  const known = readdirSync(folderOf(db)).sort();
  const hasTable = await db.queryOne(db.dialect.findTable("Migration"));
  const rows = hasTable ? await db.query<{ name: string }>(sql`SELECT "name" FROM "Migration"`) : [];
  const applied = rows.map((row) => row.name);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown)
    throw conflict(`The database is from a newer release of Hookline (it has ${unknown}). Upgrade Hookline.`);
  return { applied, missing: known.filter((name) => !applied.includes(name)) };
}

/** Applies the missing migrations. Call it in a transaction that excludes other commands. */
export async function migrate(db: Db): Promise<void> {
  const { applied, missing } = await migrationState(db);
  if (applied.length === 0)
    await db.execute(sql`CREATE TABLE IF NOT EXISTS "Migration" ("name" TEXT PRIMARY KEY)`);
  for (const name of missing) {
    const statements = readFileSync(new URL(name, folderOf(db)), "utf8").split(/;\s*$/m);
    for (const statement of statements) if (statement.trim() !== "") await db.execute(raw(statement));
    await db.execute(sql`INSERT INTO "Migration" ("name") VALUES (${name})`);
  }
}
