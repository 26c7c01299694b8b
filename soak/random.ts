import { hash } from "node:crypto";
import { seed } from "./options.ts";

/** Each actor draws from a stream of its own, so that its choices depend on the seed and not on who ran first. */
export class Random {
  readonly #name: string;
  #draws = 0;

  constructor(name: string) {
    this.#name = name;
  }

  fraction(): number {
    return hash("sha256", `${seed}/${this.#name}/${this.#draws++}`, "buffer").readUInt32BE() / 2 ** 32;
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }
}
