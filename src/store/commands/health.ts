// An endpoint turns FAILING when a delivery ends FAILED with no success since that delivery's first attempt,
// and HEALTHY at its next success. `isAlerted` is what the world was last told, and may lag behind:
// - a "failing" alert waits until five minutes after the previous one, so that flapping makes little noise;
// - the delivery of an alert never causes a "failing" one, and "recovered" only ever follows one of those, so
//   alerts cannot loop.
import { isoTime, minuteMs } from "../../core/clock.ts";
import { byId, groupBy } from "../../core/collections.ts";
import { formatId } from "../../core/ids.ts";
import type { AttemptResult } from "../../core/model.ts";
import { failingAlertType, isAlertType, recoveredAlertType } from "../../core/own-events.ts";
import { sql } from "../db.ts";
import { endpointsByIds } from "../reads/endpoints.ts";
import { lastSuccessAt } from "../reads/stats.ts";
import { statusSql } from "../rows.ts";
import { LostRace } from "../thread/faults.ts";
import { describeEndpoint } from "./audit.ts";
import { publishOwnEvent } from "./insert-events.ts";
import type { HealthMark, WorkspaceRouting } from "./routing-cache.ts";
import type { Transaction } from "./transaction.ts";

const flapWindowMs = 5 * minuteMs;

interface Health {
  id: number;
  workspaceId: number;
  failingSince: number | null;
  isAlerted: boolean;
  failingAlertAt: number | null;
  alertDueAt: number | null;
}

const selectHealth = sql`
  SELECT "id", "workspaceId", "failingSince", "isAlerted", "failingAlertAt", "alertDueAt" FROM "Endpoint"
  WHERE "deletedAt" IS NULL`;

function mayChange({ status }: AttemptResult, mark: HealthMark | undefined): boolean {
  if (!mark || status === "PENDING") return false;
  return status === "FAILED" ? !(mark.isFailing && mark.isAlerted) : mark.isFailing || mark.isAlerted;
}

/** Call before the results are tallied. Costs no statement while endpoints stay as they are. */
export async function updateHealth(
  tx: Transaction,
  results: AttemptResult[],
  routing: Map<number, WorkspaceRouting>,
): Promise<void> {
  const ids = new Set<number>();
  for (const result of results) {
    if (mayChange(result, routing.get(result.workspaceId)?.health.get(result.endpointId)))
      ids.add(result.endpointId);
  }
  if (ids.size === 0) return;
  const ended = groupBy(
    results.filter((result) => ids.has(result.endpointId) && result.status !== "PENDING"),
    (result) => result.endpointId,
  );
  for (const before of await tx.query<Health>(sql`${selectHealth} AND "id" ${tx.dialect.isIn([...ids])}`)) {
    const own = ended.get(before.id) ?? [];
    const health = { ...before, failingSince: await failingSinceAfter(tx, before, own) };
    const mayAlert = health.failingSince === null || own.some((result) => !isAlertType(result.eventType));
    const lastError = own.findLast((result) => result.error)?.error ?? null;
    await save(tx, before, mayAlert ? withAlert(health, tx.now) : health, lastError);
  }
}

async function failingSinceAfter(
  tx: Transaction,
  health: Health,
  results: AttemptResult[],
): Promise<number | null> {
  const failed = results.filter((result) => result.status === "FAILED");
  if (failed.length === 0) return null;
  const firstAttempts = byId(
    await tx.query<{ id: number; startedAt: number }>(sql`
      SELECT "deliveryId" AS "id", "startedAt" FROM "Attempt"
      WHERE "deliveryId" ${tx.dialect.isIn(failed.map((result) => result.id))} AND "number" = 1`),
  );
  const beganAt = (result: AttemptResult): number => (firstAttempts.get(result.id) ?? result).startedAt;
  let successAt = await lastSuccessAt(tx, health.workspaceId, health.id, Math.min(...failed.map(beganAt)));
  let { failingSince } = health;
  for (const result of results) {
    if (result.status === "DELIVERED") [failingSince, successAt] = [null, result.completedAt ?? tx.now];
    else if (successAt <= beganAt(result)) failingSince ??= result.completedAt;
  }
  return failingSince;
}

/** The state after sending, or scheduling, whatever alert is owed. */
function withAlert(health: Health, now: number): Health {
  const isFailing = health.failingSince !== null;
  if (!isFailing || health.isAlerted) return { ...health, isAlerted: isFailing, alertDueAt: null };
  const dueAt = (health.failingAlertAt ?? Number.NEGATIVE_INFINITY) + flapWindowMs;
  return dueAt > now
    ? { ...health, alertDueAt: dueAt }
    : { ...health, isAlerted: true, failingAlertAt: now, alertDueAt: null };
}

async function save(tx: Transaction, before: Health, after: Health, lastError: string | null): Promise<void> {
  if (JSON.stringify(before) === JSON.stringify(after)) return;
  const { id, workspaceId, ...data } = after;
  if (!(await tx.renewRouting(workspaceId))) return;
  const where = { id, failingSince: before.failingSince, isAlerted: before.isAlerted };
  const { count } = await tx.models.endpoint.updateMany({ where, data });
  // A held-back alert can be sent by another process than the one that records the results.
  if (count === 0) throw new LostRace("Another process changed the endpoint's health first.");
  if (after.isAlerted === before.isAlerted) return;

  const [endpoint] = await endpointsByIds(tx, [id]);
  if (!endpoint) return;
  const since = after.failingSince ?? before.failingSince;
  await publishOwnEvent(
    tx,
    {
      workspaceId,
      type: after.isAlerted ? failingAlertType : recoveredAlertType,
      subject: formatId("ep", id),
    },
    {
      ...describeEndpoint(endpoint),
      failing_since: since === null ? null : isoTime(since),
      ...(after.isAlerted && { last_error: lastError }),
    },
  );
}

/** Sends the alerts that were held back and whose time has come. */
export async function sendDueAlerts(tx: Transaction): Promise<void> {
  for (const health of await tx.query<Health>(sql`${selectHealth} AND "alertDueAt" <= ${tx.now} LIMIT 100`)) {
    const latest = await tx.queryOne<{ error: string | null }>(sql`
      SELECT "error" FROM "Delivery"
      WHERE "endpointId" = ${health.id} AND "status" = ${statusSql("FAILED")} AND NOT "isCancelled"
      ORDER BY "createdAt" DESC LIMIT 1`);
    await save(tx, health, withAlert(health, tx.now), latest?.error ?? null);
  }
}
