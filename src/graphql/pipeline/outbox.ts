import { setTimeout as delay } from "node:timers/promises";
import { limits } from "../../core/limits.ts";

interface Held {
  bytes: number;
  since: number;
  drop(): void;
}

const patienceMs = 3000;
const lookAgainMs = 20;

/** Bounds the memory of answers that have been made and not yet read. */
export class Outbox {
  readonly #held = new Set<Held>();
  #bytes = 0;

  /** Returns the function to call when the answer has left. `drop` must end its connection. */
  hold(bytes: number, drop: () => void): () => void {
    const held = { bytes, since: performance.now(), drop };
    this.#held.add(held);
    this.#bytes += bytes;
    return () => this.#release(held);
  }

  /** Resolves when another answer may be made. A slow reader is dropped only when others need its room. */
  async room(): Promise<void> {
    while (this.#bytes > limits.unreadBytes) {
      const [oldest] = this.#held;
      if (oldest && performance.now() - oldest.since > patienceMs) {
        this.#release(oldest);
        oldest.drop();
      } else await delay(lookAgainMs);
    }
  }

  #release(held: Held): void {
    if (this.#held.delete(held)) this.#bytes -= held.bytes;
  }
}
