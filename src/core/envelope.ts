import { isoTime } from "./clock.ts";
import type { NewEvent } from "./model.ts";

const dataLabel = '"data":';
const timestampLength = ',"timestamp":"2027-03-01T08:15:42Z"}'.length;

/** Builds an event and its body, once: every attempt to every endpoint sends these bytes. */
export function buildEvent(workspaceId: number, type: string, dataJson: string, now: number): NewEvent {
  const timestamp = `${isoTime(now).slice(0, 19)}Z`;
  // A type holds nothing that JSON would escape.
  const body = `{"type":"${type}","workspace_id":${workspaceId},${dataLabel}${dataJson},"timestamp":"${timestamp}"}`;
  return {
    workspaceId,
    type,
    subject: null,
    idempotencyKey: null,
    isTest: false,
    redactedFields: null,
    createdAt: now,
    bodyBytes: Buffer.byteLength(body),
    body,
  };
}

/** The JSON text of a body's `data`. */
export const dataOf = (body: string): string =>
  body.slice(body.indexOf(dataLabel) + dataLabel.length, -timestampLength);
