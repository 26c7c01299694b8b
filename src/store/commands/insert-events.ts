import type { Fanout } from "../../core/changes.ts";
import { chunks } from "../../core/collections.ts";
import { buildEvent } from "../../core/envelope.ts";
import { notFound } from "../../core/errors.ts";
import { formatId } from "../../core/ids.ts";
import type { Event, NewEvent } from "../../core/model.ts";
import { join, Sql, sql } from "../db.ts";
import type { Cell } from "../dialects/dialect.ts";
import { statusSql } from "../rows.ts";
import { LostRace } from "../thread/faults.ts";
import type { Transaction } from "./transaction.ts";

const eventsPerStatement = 100;
const deliveriesPerStatement = 5000;

const keyOrder = (a: Event, b: Event): number =>
  a.workspaceId - b.workspaceId || ((a.idempotencyKey ?? "") < (b.idempotencyKey ?? "") ? -1 : 1);

const eventRow = (event: Event): Sql =>
  new Sql(
    ["(", ",", ",", ",", ",", ",", ",", ",", ",", ",", ")"],
    [
      event.id,
      event.workspaceId,
      event.type,
      event.subject,
      event.idempotencyKey,
      event.isTest,
      event.redactedFields,
      event.createdAt,
      event.bodyBytes,
      event.body,
    ],
  );

/** Stores the events and gives each its id, in place. */
export async function insertEvents(tx: Transaction, drafts: NewEvent[]): Promise<Event[]> {
  if (drafts.length === 0) return [];
  const ids = await tx.dialect.nextIds(tx, "Event", drafts.length);
  const events = drafts.map((draft, index) => Object.assign(draft, { id: ids[index] as number }));
  // Two processes that insert the same keys in the same order cannot deadlock.
  const hasKeys = tx.dialect.name === "postgres" && events.some((event) => event.idempotencyKey !== null);
  for (const chunk of chunks(hasKeys ? events.toSorted(keyOrder) : events, eventsPerStatement)) {
    // Bodies go as parameters of their own: inside JSON they would be escaped and parsed again.
    const inserted = await tx.execute(sql`
      INSERT INTO "Event" ("id", "workspaceId", "type", "subject", "idempotencyKey", "isTest",
        "redactedFields", "createdAt", "bodyBytes", "body")
      VALUES ${join(chunk.map(eventRow))} ON CONFLICT DO NOTHING`);
    if (inserted < chunk.length) throw new LostRace("Another process stored the same idempotency key first.");
  }
  return events;
}

export interface Routed {
  event: Pick<Event, "id" | "workspaceId" | "type">;
  createdAt: number;
  endpointIds: number[];
}

export async function insertDeliveries(tx: Transaction, routed: Routed[]): Promise<Fanout[]> {
  const count = routed.reduce((sum, { endpointIds }) => sum + endpointIds.length, 0);
  if (count === 0) return [];
  const ids = await tx.dialect.nextIds(tx, "Delivery", count);
  const rows: Cell[][] = [];
  const fanouts: Fanout[] = [];
  for (const { event, createdAt, endpointIds } of routed) {
    if (endpointIds.length === 0) continue;
    const deliveryIds = ids.slice(rows.length, rows.length + endpointIds.length);
    endpointIds.forEach((endpointId, index) => {
      rows.push([deliveryIds[index] as number, event.id, endpointId, event.type, createdAt]);
    });
    const fanout = { eventId: event.id, workspaceId: event.workspaceId, createdAt, deliveryIds, endpointIds };
    fanouts.push(fanout);
    tx.changes.created.push(fanout);
  }
  const columns = {
    id: "int",
    eventId: "int",
    endpointId: "int",
    eventType: "text",
    createdAt: "int",
  } as const;
  for (const chunk of chunks(rows, deliveriesPerStatement)) {
    await tx.execute(sql`
      INSERT INTO "Delivery" ("id", "eventId", "endpointId", "eventType", "createdAt", "status", "retryAt")
      SELECT r.*, ${statusSql("PENDING")}, 0 FROM ${tx.dialect.rows(columns, chunk)} r`);
  }
  return fanouts;
}

/** Publishes one of Hookline's own events as part of the transaction. */
export async function publishOwnEvent(
  tx: Transaction,
  { workspaceId, type, subject }: Pick<Event, "workspaceId" | "type" | "subject">,
  data: object,
): Promise<void> {
  const routing = (await tx.routing([workspaceId])).get(workspaceId);
  if (!routing) throw notFound(`workspace ${formatId("ws", workspaceId)}`, "workspaceId");
  const draft = { ...buildEvent(workspaceId, type, JSON.stringify(data), tx.now), subject };
  const [event] = (await insertEvents(tx, [draft])) as [Event];
  await insertDeliveries(tx, [{ event, createdAt: tx.now, endpointIds: routing.table.match(event) }]);
}
