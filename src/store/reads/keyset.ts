import { limits } from "../../core/limits.ts";
import type { TimeRange } from "../../core/model.ts";
import { type Db, empty, join, raw, type Sql, sql } from "../db.ts";
import { allTime, comparePositions, type PageRequest } from "../paging.ts";

/** The rows of one table that a list is made of. */
export interface Source {
  table: string;
  alias: string;
  columns: Sql;
  conditions: Condition[];
  range?: TimeRange;
}

export type Condition = Sql | false;

export function allOf(conditions: Condition[]): Sql {
  const given = conditions.filter((condition) => condition !== false);
  return given.length === 0 ? empty : sql`WHERE ${join(given, " AND ")}`;
}

/** Folds cursors and time range into one bound at each end, since an index scan can start from only one. */
export function between(alias: string, range: TimeRange, page?: PageRequest): Sql {
  let low = { createdAt: range.since, id: -1 };
  let high = { createdAt: range.until, id: -1 };
  if (page?.newerThan && comparePositions(page.newerThan, low) > 0) low = page.newerThan;
  if (page?.olderThan && comparePositions(page.olderThan, high) < 0) high = page.olderThan;
  const position = raw(`(${alias}."createdAt", ${alias}."id")`);
  return sql`${position} > (${low.createdAt}, ${low.id}) AND ${position} < (${high.createdAt}, ${high.id})`;
}

export function inOrder(alias: string, page: PageRequest): Sql {
  const direction = page.isOldestFirst ? "ASC" : "DESC";
  return raw(`ORDER BY ${alias}."createdAt" ${direction}, ${alias}."id" ${direction}`);
}

function from({ table, alias, conditions, range = allTime }: Source, page?: PageRequest): Sql {
  return sql`FROM ${raw(`"${table}" ${alias}`)} ${allOf([...conditions, between(alias, range, page)])}`;
}

export function readPage<Row extends object>(db: Db, source: Source, page: PageRequest): Promise<Row[]> {
  return db.query(
    sql`SELECT ${source.columns} ${from(source, page)} ${inOrder(source.alias, page)} LIMIT ${page.limit}`,
  );
}

/** Null past the limit, so that counting takes bounded time. */
export async function countFrom(db: Db, fromClause: Sql): Promise<number | null> {
  const row = await db.queryOne<{ count: number }>(
    sql`SELECT count(*) AS "count" FROM (SELECT 1 ${fromClause} LIMIT ${limits.totalCount + 1}) counted`,
  );
  return row && row.count <= limits.totalCount ? row.count : null;
}

export const countRows = (db: Db, source: Source): Promise<number | null> => countFrom(db, from(source));

/** Matches part of the row's `searchText`, or its whole id. */
export function matchesSearch(alias: string, search: { text: string; id: number | null }): Sql {
  const pattern = `%${search.text.toLowerCase().replace(/[!%_]/g, "!$&")}%`;
  return sql`(${raw(alias)}."searchText" LIKE ${pattern} ESCAPE '!' OR ${raw(alias)}."id" = ${search.id})`;
}
