import { InvalidArgumentError } from "commander";
import { dayMs, hourMs, isoTime, minuteMs } from "../core/clock.ts";
import { deliveryStatuses } from "../core/model.ts";

export const numberBetween =
  (least: number, most: number, kind: "whole number" | "number" = "whole number") =>
  (text: string): number => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === "number" || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It takes a ${kind} from ${least} to ${most}.`);
  };

/** For an option that may be given several times. */
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function statusList(text: string, earlier: string[] = []): string[] {
  const given = text.toUpperCase().match(/[^\s,]+/g) ?? [""];
  if (given.every((status) => deliveryStatuses.some((known) => known === status)))
    return [...earlier, ...given];
  throw new InvalidArgumentError(`It takes one or more of ${deliveryStatuses.join(", ")}.`);
}

const unitsMs: Record<string, number> = { m: minuteMs, h: hourMs, d: dayMs };

/** Adds a UTC date and a time ago to the forms that the API takes and checks. */
export function moment(given: string): string {
  const text = given.trim();
  const [, count, unit = ""] = /^(\d{1,5}) ?([mhd])$/.exec(text) ?? [];
  if (count) return isoTime(Date.now() - Number(count) * (unitsMs[unit] as number));
  return /^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text;
}

/** Without a scheme only this machine gets plain HTTP, since the key travels with each request. */
export function serverUrl(given: string): string {
  const text = given.trim();
  const scheme = /^(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/i.test(text) ? "http://" : "https://";
  const url = URL.parse(text.includes("://") ? text : scheme + text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname;
  throw new InvalidArgumentError("It takes Hookline's address, such as http://127.0.0.1:4000.");
}
