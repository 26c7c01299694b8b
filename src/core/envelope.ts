import { isoTime } from "./clock.ts";
import type { NewEvent } from "./model.ts";

const dataLabel = '"data":';
const timestampLength = ',"timestamp":"2027-03-01T08:15:42Z"}'.length;

// Formatting a date takes as long as all the rest, and thousands of events share a second.
const latest = { second: Number.NaN, tail: "" };

function tailAt(now: number): string {
  const second = Math.floor(now / 1000);
  if (second !== latest.second)
    Object.assign(latest, { second, tail: `,"timestamp":"${isoTime(now).slice(0, 19)}Z"}` });
  return latest.tail;
}

/** Builds an event and its body, once: every attempt to every endpoint sends these bytes. */
export function buildEvent(workspaceId: number, type: string, data: Buffer | string, now: number): NewEvent {
  // A type is ASCII, and holds nothing that JSON would escape.
  const head = `{"type":"${type}","workspace_id":${workspaceId},${dataLabel}`;
  const tail = tailAt(now);
  const dataBytes = typeof data === "string" ? Buffer.from(data) : data;
  const body = Buffer.allocUnsafe(head.length + dataBytes.length + tail.length);
  body.write(head, "latin1");
  body.set(dataBytes, head.length);
  body.write(tail, head.length + dataBytes.length, "latin1");
  return {
    workspaceId,
    type,
    subject: null,
    idempotencyKey: null,
    isTest: false,
    redactedFields: null,
    createdAt: now,
    bodyBytes: body.length,
    body,
  };
}

/** The JSON text of a body's `data`. */
export function dataOf(body: Buffer | string): string {
  const text = body.toString();
  return text.slice(text.indexOf(dataLabel) + dataLabel.length, -timestampLength);
}
