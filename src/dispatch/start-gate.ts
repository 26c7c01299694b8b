// When the processor is the limit, more requests at once only spread the same work over more sockets and more
// memory. So each turn of the event loop starts a bounded number. Slow receivers still get their full
// concurrency, since it builds up over many short turns.
const startsPerTurn = 128;

/** Lanes that are held back are served in rotation, each with an equal part of a turn. */
export class StartGate {
  readonly #waiting = new Set<() => void>();
  #allowance = startsPerTurn;
  #isTurnScheduled = false;

  /** Takes one start, or else calls `tryAgain` when it is that lane's turn. */
  pass(tryAgain: () => void): boolean {
    if (!this.#isTurnScheduled) setImmediate(() => this.#turn());
    this.#isTurnScheduled = true;
    if (this.#allowance > 0) {
      this.#allowance--;
      return true;
    }
    this.#waiting.add(tryAgain);
    return false;
  }

  #turn(): void {
    let lanes = Math.min(this.#waiting.size, startsPerTurn);
    let left = startsPerTurn;
    for (const tryAgain of this.#waiting) {
      if (lanes === 0) break;
      this.#waiting.delete(tryAgain);
      this.#allowance = Math.floor(left / lanes--);
      left -= this.#allowance;
      tryAgain();
      left += this.#allowance;
    }
    this.#isTurnScheduled = this.#waiting.size > 0;
    this.#allowance = this.#isTurnScheduled ? 0 : left;
    if (this.#isTurnScheduled) setImmediate(() => this.#turn());
  }
}
