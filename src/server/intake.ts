import { unavailable } from "../core/errors.ts";
import { mebibyte } from "../core/limits.ts";
import type { Caller } from "../graphql/context.ts";
import { canPublish } from "../graphql/pipeline/pipeline.ts";

/** One request's share of the server, from its first byte until it is answered. */
export interface Ticket {
  /** Throws UNAVAILABLE if the server has too much in hand. */
  add(bytes: number): void;
  release(): void;
}

interface Pool {
  free: number;
}

/** Bounds the memory of requests under way, and knows when the last of them is done. */
export class Intake {
  // Apart, so that no other caller can keep publishes out.
  readonly #publishers: Pool = { free: 64 * mebibyte };
  readonly #others: Pool = { free: 32 * mebibyte };
  #tickets = 0;
  #onEmpty: (() => void) | undefined;

  get isClosed(): boolean {
    return this.#onEmpty !== undefined;
  }

  admit(caller: Caller | undefined): Ticket {
    if (this.isClosed) throw unavailable("The server is stopping.");
    const pool = canPublish(caller) ? this.#publishers : this.#others;
    let held = 0;
    let isReleased = false;
    this.#tickets++;
    return {
      add(bytes) {
        if (bytes > pool.free) throw unavailable("Requests are arriving faster than they can be handled.");
        pool.free -= bytes;
        held += bytes;
      },
      release: () => {
        if (isReleased) return;
        isReleased = true;
        pool.free += held;
        if (--this.#tickets === 0) this.#onEmpty?.();
      },
    };
  }

  /** Admits nothing more. Resolves when all that was admitted has been answered. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#onEmpty = resolve;
      if (this.#tickets === 0) resolve();
    });
  }
}
