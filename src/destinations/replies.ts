import { STATUS_CODES } from "node:http";
import { secondMs } from "../core/clock.ts";
import type { Reply } from "./destination.ts";

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;

export function describeStatus({ status }: Reply): string {
  const text = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return status >= 300 && status < 400 ? `${text}. Redirects are not followed.` : text;
}

/** Reads `Retry-After`, which is either seconds or a date. */
export function retryAfterMs(reply: Reply, now: number): number | undefined {
  const value = String(reply.headers["retry-after"]).trim();
  const delayMs = /^\d+(\.\d+)?$/.test(value) ? Number(value) * secondMs : Date.parse(value) - now;
  return delayMs >= 0 ? delayMs : undefined;
}
