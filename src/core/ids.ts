import { badInput } from "./errors.ts";

export type IdPrefix = "ws" | "ep" | "evt" | "dlv" | "key";

const maxIdLength = 100;

export const formatId = (prefix: IdPrefix, id: number): string => `${prefix}_${id}`;

/** Reads `ep_7` or a bare `7`. Returns null for anything else, which therefore names nothing. */
export function readId(prefix: IdPrefix, text: string): number | null {
  if (text.length > maxIdLength) return null;
  const [, givenPrefix = prefix, digits] = /^(?:([a-z]+)_)?(\d+)$/.exec(text.trim()) ?? [];
  const id = Number(digits);
  return givenPrefix === prefix && Number.isSafeInteger(id) ? id : null;
}

export function requireId(prefix: IdPrefix, text: string, field: string): number {
  const id = readId(prefix, text);
  if (id !== null) return id;
  throw badInput(field, `Expected an id such as ${prefix}_7, or a number up to ${Number.MAX_SAFE_INTEGER}.`);
}
