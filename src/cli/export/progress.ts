import { formatCount } from "../../core/limits.ts";

const everyMs = 1000;

/** Reports on standard error: in place on a terminal, and otherwise a line each second. */
export class Progress {
  /** Null if it is unknown, as it is for a very long log. */
  total: number | null = null;
  #count = 0;
  #shownAt = performance.now();
  // Rows that go to the same terminal would land in the middle of the line.
  readonly #isInPlace = process.stderr.isTTY && !process.stdout.isTTY;

  constructor(readonly noun: string) {}

  add(count: number): void {
    this.#count += count;
    if (performance.now() - this.#shownAt < everyMs) return;
    this.#shownAt = performance.now();
    const line = `${this.noun}: ${formatCount(this.#count)}${this.total === null ? "" : ` of ${formatCount(this.total)}`}`;
    if (this.#isInPlace) process.stderr.write(`\r${line}`);
    else console.error(line);
  }

  end(outcome: "complete" | "failed" | "unwanted"): void {
    if (this.#isInPlace) process.stderr.write("\r\x1b[K");
    const amount = `${formatCount(this.#count)} ${this.#count === 1 ? "row" : "rows"}`;
    if (outcome === "complete") console.error(`Exported ${this.noun}: ${amount}.`);
    if (outcome === "failed" && this.#count > 0)
      console.error(`The export is incomplete: it stopped after ${amount}.`);
  }
}
