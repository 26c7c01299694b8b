// Each command here does one bounded batch, and says where the next should go on.
import { isoTime } from "../../core/clock.ts";
import { byId } from "../../core/collections.ts";
import type { Actor, Endpoint, TimeRange } from "../../core/model.ts";
import type { AuditType } from "../../core/own-events.ts";
import { Route, RoutingTable } from "../../routing/route.ts";
import { sql } from "../db.ts";
import type { PageRequest, Position } from "../paging.ts";
import { eventBodies, listEvents } from "../reads/events.ts";
import { readPage } from "../reads/keyset.ts";
import { statusSql } from "../rows.ts";
import { auditEndpoint } from "./audit.ts";
import { batchSize, withinBytes } from "./batches.ts";
import { rearm } from "./deliveries.ts";
import { requireActiveEndpoint, requireEndpoint } from "./endpoints.ts";
import { insertDeliveries } from "./insert-events.ts";
import type { Transaction } from "./transaction.ts";

export interface Recovery extends TimeRange {
  actor: Actor;
  endpointId: number;
}

export interface RecoveryStep {
  deliveryCount: number;
  /** Null when the range is done. */
  next: Position | null;
}

const pageAfter = (newerThan: Position | null): PageRequest => ({
  limit: batchSize,
  isOldestFirst: true,
  olderThan: null,
  newerThan,
});

function auditStart(tx: Transaction, type: AuditType, recovery: Recovery, endpoint: Endpoint): Promise<void> {
  const range = { since: isoTime(recovery.since), until: isoTime(recovery.until) };
  return auditEndpoint(tx, type, recovery.actor, endpoint, range);
}

const positionOfLast = (rows: Position[]): Position | null => {
  const last = rows.at(-1);
  return last ? { createdAt: last.createdAt, id: last.id } : null;
};

export async function retryFailedBatch(
  tx: Transaction,
  recovery: Recovery,
  after: Position | null,
): Promise<RecoveryStep> {
  const endpoint = await requireEndpoint(tx, recovery.endpointId);
  const conditions = [sql`d."endpointId" = ${endpoint.id} AND d."status" = ${statusSql("FAILED")}`];
  const failed = await readPage<Position>(
    tx,
    { table: "Delivery", alias: "d", columns: sql`d."createdAt", d."id"`, conditions, range: recovery },
    pageAfter(after),
  );
  await rearm(
    tx,
    failed.map((row) => row.id),
  );
  if (after === null) await auditStart(tx, "audit.endpoint.failed_deliveries_retried", recovery, endpoint);
  return { deliveryCount: failed.length, next: failed.length < batchSize ? null : positionOfLast(failed) };
}

export async function backfillBatch(
  tx: Transaction,
  recovery: Recovery,
  after: Position | null,
): Promise<RecoveryStep> {
  const endpoint = await requireActiveEndpoint(tx, recovery.endpointId);
  const { since, until } = recovery;
  const query = {
    workspaceId: endpoint.workspaceId,
    type: null,
    subject: null,
    idempotencyKey: null,
    since,
    until,
  };
  const page = await listEvents(tx, query, pageAfter(after));
  const needsBodies = endpoint.options.filters.length > 0;
  const events = needsBodies ? withinBytes(page) : page;
  const ids = events.map((event) => event.id);
  const bodies = byId(needsBodies ? await eventBodies(tx, ids) : []);
  const delivered = new Set(
    await tx.queryIds(sql`
      SELECT "eventId" AS "id" FROM "Delivery"
      WHERE "eventId" ${tx.dialect.isIn(ids)} AND "endpointId" + 0 = ${endpoint.id}`),
  );

  const table = new RoutingTable([new Route(endpoint)]);
  const routed = events
    .filter((event) => !event.isTest && !delivered.has(event.id))
    .map((event) => ({
      event,
      createdAt: tx.now,
      endpointIds: table.match({ ...event, body: bodies.get(event.id)?.body ?? "" }),
    }));
  const { length: deliveryCount } = await insertDeliveries(tx, routed);
  if (after === null) await auditStart(tx, "audit.endpoint.backfilled", recovery, endpoint);
  const isDone = page.length < batchSize && events.length === page.length;
  return { deliveryCount, next: isDone ? null : positionOfLast(events) };
}
