import { hourMs, minuteMs, secondMs } from "../core/clock.ts";
import type { EndpointOptions } from "../core/model.ts";
import type { Attempt } from "./attempt.ts";

const startingConcurrency = 8;
// Timers fire late, so a fast rate may catch up by this much. The spacing is widened to pay for it.
const catchUpMs = 10;
const shortestPauseMs = 100;
const longestPauseMs = hourMs;
// A service that keeps refusing is asked ever less often: after at least this share of the time it has refused.
const backOffShare = 0.1;
// Near a service's limit, sends go one at a time: parallel ones would be refused, and Discord bans for that.
const cautionMs = minuteMs;
// A service that accepts nothing for this long is failing, whatever it calls it.
const patienceMs = hourMs;

/** How hard one endpoint may be pushed: its concurrency, its rate, and the pauses that its service asks for. */
export class Throttle {
  /** No send starts before this time. */
  nextSendAt = 0;
  #concurrency = startingConcurrency;
  #limitedSince: number | null = null;
  #cautiousUntil = 0;

  concurrency({ ordered, maxConcurrency }: EndpointOptions): number {
    return ordered ? 1 : Math.min(this.#concurrency, maxConcurrency);
  }

  noteStart({ maxPerSecond }: EndpointOptions, now: number): void {
    if (maxPerSecond === null) return;
    this.nextSendAt = Math.max(this.nextSendAt, now - catchUpMs) + (secondMs + catchUpMs) / maxPerSecond;
  }

  /** Grows with replies and shrinks on time-outs, so that dead endpoints hold few sockets. */
  noteEnd(
    { maxConcurrency }: EndpointOptions,
    { verdict, failureReason, httpStatus, endedAt }: Attempt,
  ): void {
    if (verdict.outcome === "rateLimited") {
      this.#limitedSince ??= endedAt;
      this.#pause(endedAt, Math.max(verdict.pauseMs, (endedAt - this.#limitedSince) * backOffShare));
    } else if (httpStatus !== null) {
      this.#limitedSince = null;
      if (endedAt >= this.#cautiousUntil) this.#concurrency = Math.min(this.#concurrency + 1, maxConcurrency);
      if (verdict.outcome !== "moved" && verdict.pauseMs) this.#pause(endedAt, verdict.pauseMs);
    } else if (failureReason === "TIMEOUT") {
      this.#concurrency = Math.max(1, Math.floor(this.#concurrency / 2));
    }
  }

  /** Whether a rate-limit reply is still free of charge. */
  isPatient(now: number): boolean {
    return now - (this.#limitedSince ?? now) < patienceMs;
  }

  #pause(now: number, pauseMs: number): void {
    this.nextSendAt = Math.max(
      this.nextSendAt,
      now + Math.min(Math.max(pauseMs, shortestPauseMs), longestPauseMs),
    );
    this.#concurrency = 1;
    this.#cautiousUntil = this.nextSendAt + cautionMs;
  }
}
