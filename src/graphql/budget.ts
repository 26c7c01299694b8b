import type { GraphQLResolveInfo } from "graphql";
import { type HooklineError, limitExceeded } from "../core/errors.ts";
import { formatBytes, formatCount, limits } from "../core/limits.ts";
import { fieldsBelow } from "./pipeline/document-limits.ts";

export const responseTooLarge = (): HooklineError =>
  limitExceeded(
    `A response may take at most ${formatBytes(limits.responseBytes)}. Ask for fewer rows or fields.`,
  );

/** What one operation has used. It is charged as it runs, so a query pays for what is there, not what might be. */
export class Budget {
  /** Set once any limit is passed. */
  overrun: HooklineError | undefined;
  #rows = 0;
  #values = 0;
  #lookups = 0;
  #bytes = 0;

  chargeRows(count: number, info: GraphQLResolveInfo): void {
    this.#rows += count;
    if (this.#rows > limits.queryRows) this.#exceed(`fetch at most ${formatCount(limits.queryRows)} rows`);
    this.#chargeValues(count * fieldsBelow(info));
  }

  /** For a list inside one row. */
  chargeItems<T>(items: T[]): T[] {
    this.#chargeValues(items.length);
    return items;
  }

  /** For a read that cannot be batched with others. */
  chargeLookup(): void {
    if (++this.#lookups > limits.queryLookups)
      this.#exceed(`read at most ${limits.queryLookups} pages and counts`);
    if (this.overrun) throw this.overrun;
  }

  /** Call before loading a large value. */
  chargeBytes(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > limits.responseBytes) this.overrun ??= responseTooLarge();
    if (this.overrun) throw this.overrun;
  }

  #chargeValues(count: number): void {
    this.#values += count;
    if (this.#values > limits.queryValues)
      this.#exceed(`return at most ${formatCount(limits.queryValues)} values`);
    if (this.overrun) throw this.overrun;
  }

  #exceed(rule: string): void {
    this.overrun ??= limitExceeded(`One operation may ${rule}. Ask for smaller pages or fewer fields.`);
  }
}
