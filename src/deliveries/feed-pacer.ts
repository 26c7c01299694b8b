// Sending a change to a subscriber costs about as much as delivering it. So the busier delivery is, the fewer
// messages subscribers get, and they learn from `skipped` what they missed.
const idleMessagesPerSecond = 50_000;
const busiestMessagesPerSecond = 1000;
const messagesLostPerChange = 8;
const rateWindowMs = 1000;
// How far sending may run ahead of the rate, which is also about the longest that it holds the event loop.
const burstMs = 4;

export class FeedPacer {
  readonly #waiting: { messages: number; grant(): void }[] = [];
  #busyUntil = 0;
  #changeRate = 0;
  #changeRateAt = 0;
  #isScheduled = false;

  noteChanges(count: number): void {
    this.#changeRate = this.#changesPerSecond(performance.now()) + count;
  }

  /** Resolves when that many messages may be sent. Callers are served in turn. */
  admit(messages: number): Promise<void> {
    return new Promise((grant) => {
      this.#waiting.push({ messages, grant });
      this.#schedule();
    });
  }

  #changesPerSecond(now: number): number {
    this.#changeRate *= Math.exp((this.#changeRateAt - now) / rateWindowMs);
    this.#changeRateAt = now;
    return this.#changeRate;
  }

  #schedule(): void {
    if (this.#isScheduled || this.#waiting.length === 0) return;
    this.#isScheduled = true;
    const waitMs = this.#busyUntil - performance.now();
    if (waitMs > 1) setTimeout(() => this.#grant(), waitMs);
    else setImmediate(() => this.#grant());
  }

  #grant(): void {
    this.#isScheduled = false;
    const now = performance.now();
    const spare = idleMessagesPerSecond - messagesLostPerChange * this.#changesPerSecond(now);
    const msPerMessage = 1000 / Math.max(busiestMessagesPerSecond, spare);
    this.#busyUntil = Math.max(this.#busyUntil, now - burstMs);
    while (this.#busyUntil <= now + 1) {
      const next = this.#waiting.shift();
      if (!next) break;
      this.#busyUntil += next.messages * msPerMessage;
      next.grant();
    }
    this.#schedule();
  }
}
