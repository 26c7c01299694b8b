import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { inject, onTestFinished } from "vitest";

export const isPostgres = inject("postgresUrl") !== undefined;

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hookline-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function queryPostgres(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

export async function postgresDatabase(serverUrl = inject("postgresUrl")) {
  const name = `hookline_test_${randomBytes(6).toString("hex")}`;
  await queryPostgres(serverUrl, `CREATE DATABASE ${name}`);
  onTestFinished(() => queryPostgres(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`));
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  return { url, name, sql: (text) => queryPostgres(url, text) };
}

export function sqliteDatabase() {
  const path = join(temporaryFolder(), "hookline.db");
  async function sql(text) {
    const db = new Sqlite(path, { timeout: 10_000 });
    try {
      const statement = db.prepare(text);
      return statement.reader ? statement.all() : statement.run();
    } finally {
      db.close();
    }
  }
  return { url: `file:${path}`, path, sql };
}

/** An empty database of the kind under test. `sql` reaches it behind the product's back, to damage or inspect it. */
export const createDatabase = async () => (isPostgres ? postgresDatabase() : sqliteDatabase());
