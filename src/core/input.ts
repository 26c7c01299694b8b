import { badInput } from "./errors.ts";
import { formatCount, limits } from "./limits.ts";

/** Refuses what a database could not give back unchanged. */
export function checkStorable(text: string, field: string, maxLength: number): string {
  if (text.length > maxLength) {
    throw badInput(field, `${field} may have at most ${formatCount(maxLength)} characters.`);
  }
  if (text.includes("\0")) throw badInput(field, `${field} may not contain a NUL character.`);
  if (!text.isWellFormed()) throw badInput(field, `${field} may not contain half of a surrogate pair.`);
  return text;
}

/** A short text that must say something, without the spaces around it. */
export function checkLabel(text: string, field: string): string {
  const label = checkStorable(text.trim(), field, limits.labelLength);
  if (label === "") throw badInput(field, `${field} may not be empty.`);
  return label;
}

export const checkDescription = (text: string): string =>
  checkStorable(text, "description", limits.descriptionLength);

export function checkRange(value: number, field: string, min: number, max: number): number {
  if (value >= min && value <= max) return value;
  throw badInput(field, `${field} must be from ${formatCount(min)} to ${formatCount(max)}, not ${value}.`);
}

export function checkListLength<T>(items: readonly T[], field: string, max: number): readonly T[] {
  if (items.length <= max) return items;
  throw badInput(field, `${field} may have at most ${formatCount(max)} items, not ${items.length}.`);
}

/** An input field as GraphQL gives it: omitted, null or set. */
export type Given<T> = T | null | undefined;

/** The rule for updates: an omitted field is kept, and null restores the default. */
export function merge<In, Out>(given: Given<In>, kept: Out, byDefault: Out, check: (value: In) => Out): Out {
  if (given === undefined) return kept;
  return given === null ? byDefault : check(given);
}
