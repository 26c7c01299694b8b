// A group crosses to the database thread as two strings and one block of bytes. Copying thousands of small
// objects between threads costs several times as much.
import type { AttemptResult, NewEvent } from "../../core/model.ts";

export interface PackedGroup {
  events: string;
  /** Every event's body, one after another. */
  bodies: Uint8Array;
  results: string;
}

export interface Group {
  batches: NewEvent[][];
  results: AttemptResult[];
}

const packEvent = (e: NewEvent) =>
  [
    e.workspaceId,
    e.type,
    e.subject,
    e.idempotencyKey,
    e.isTest,
    e.redactedFields,
    e.createdAt,
    e.bodyBytes,
  ] as const;

function unpackEvent(cells: ReturnType<typeof packEvent>, take: (bytes: number) => Buffer): NewEvent {
  const [workspaceId, type, subject, idempotencyKey, isTest, redactedFields, createdAt, bodyBytes] = cells;
  return {
    workspaceId,
    type,
    subject,
    idempotencyKey,
    isTest,
    redactedFields,
    createdAt,
    bodyBytes,
    body: take(bodyBytes),
  };
}

const packResult = (r: AttemptResult) =>
  [
    [
      r.id,
      r.workspaceId,
      r.eventId,
      r.endpointId,
      r.eventType,
      r.status,
      r.retryAt,
      r.attemptCount,
      r.budgetStart,
    ],
    [
      r.createdAt,
      r.rearmedAt,
      r.completedAt,
      r.startedAt,
      r.latencyMs,
      r.httpStatus,
      r.failureReason,
      r.error,
    ],
    r.responseBody,
  ] as const;

function unpackResult([delivery, attempt, responseBody]: ReturnType<typeof packResult>): AttemptResult {
  const [id, workspaceId, eventId, endpointId, eventType, status, retryAt, attemptCount, budgetStart] =
    delivery;
  const [createdAt, rearmedAt, completedAt, startedAt, latencyMs, httpStatus, failureReason, error] = attempt;
  return {
    id,
    workspaceId,
    eventId,
    endpointId,
    eventType,
    status,
    retryAt,
    attemptCount,
    budgetStart,
    createdAt,
    rearmedAt,
    completedAt,
    isCancelled: false,
    startedAt,
    latencyMs,
    httpStatus,
    failureReason,
    error,
    responseBody,
  };
}

export function packGroup({ batches, results }: Group): PackedGroup {
  const events = batches.flat();
  // Not from Buffer's shared pool, so that it can be handed over instead of copied.
  const bodies = Buffer.allocUnsafeSlow(events.reduce((sum, event) => sum + event.bodyBytes, 0));
  let offset = 0;
  for (const { body } of events) {
    bodies.set(body, offset);
    offset += body.length;
  }
  return {
    events: JSON.stringify(batches.map((batch) => batch.map(packEvent))),
    bodies,
    results: JSON.stringify(results.map(packResult)),
  };
}

export function unpackGroup({ events, bodies, results }: PackedGroup): Group {
  let offset = 0;
  const take = (bytes: number): Buffer => {
    offset += bytes;
    return Buffer.from(bodies.buffer, offset - bytes, bytes);
  };
  const batches: ReturnType<typeof packEvent>[][] = JSON.parse(events);
  return {
    batches: batches.map((batch) => batch.map((cells) => unpackEvent(cells, take))),
    results: JSON.parse(results).map(unpackResult),
  };
}
