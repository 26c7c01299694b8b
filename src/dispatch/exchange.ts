import { type Dispatcher, util } from "undici";
import type { CancelTimer, Clock } from "../core/clock.ts";
import type { Reply } from "../destinations/destination.ts";
import type { Connection } from "./connection.ts";
import { describeNetworkError, isStaleConnection, type NetworkFailure } from "./network-errors.ts";

export type Outcome = { endedAt: number } & ({ reply: Reply } | NetworkFailure);

export interface ConnectionSource {
  take(isFresh: boolean): Connection;
  giveBack(connection: Connection): void;
}

// More than is logged, so that a credential that straddles the cut can still be found and masked.
const keptBytes = 16 * 1024;
// A longer body is not worth reading just to keep its connection.
const drainedBytes = 64 * 1024;
const bodyWaitMs = 1000;

class LazyReply implements Reply {
  text = "";

  constructor(
    readonly status: number,
    private readonly rawHeaders: Buffer[],
  ) {}

  get headers(): Reply["headers"] {
    return util.parseHeaders(this.rawHeaders);
  }
}

/** One request and its reply. The status line settles the outcome; the body is only for the log. */
export class Exchange implements Dispatcher.DispatchHandler {
  #connection: Connection;
  #cancelTimer: CancelTimer;
  #bodyTimer: NodeJS.Timeout | undefined;
  #head: { reply: LazyReply; endedAt: number } | undefined;
  #chunks: Buffer[] = [];
  #bodyBytes = 0;
  #isOver = false;

  constructor(
    private readonly request: Dispatcher.DispatchOptions,
    timeoutSeconds: number,
    private readonly connections: ConnectionSource,
    private readonly clock: Clock,
    private readonly onOutcome: (outcome: Outcome) => void,
  ) {
    this.#cancelTimer = clock.after(timeoutSeconds * 1000, () =>
      this.#end(false, { failureReason: "TIMEOUT", error: `No reply within ${timeoutSeconds} s.` }),
    );
    this.#connection = connections.take(false);
  }

  start(): void {
    this.#connection.client.dispatch(this.request, this);
  }

  // These are undici's lower-level hooks. Its newer ones parse every reply's headers, which few attempts need.
  onConnect(): void {}

  onHeaders(status: number, rawHeaders: Buffer[]): boolean {
    if (status < 200) return true;
    this.#head = { reply: new LazyReply(status, rawHeaders), endedAt: this.clock.now() };
    this.#cancelTimer();
    // Most replies end in the same read as their head, and so never need a timer.
    void Promise.resolve().then(() => {
      if (!this.#isOver) this.#bodyTimer = setTimeout(() => this.#end(false), bodyWaitMs);
    });
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (this.#bodyBytes < keptBytes) this.#chunks.push(chunk);
    this.#bodyBytes += chunk.length;
    if (this.#bodyBytes > drainedBytes) queueMicrotask(() => this.#end(false));
    return true;
  }

  onComplete(): void {
    this.#end(true);
  }

  onError(error: Error): void {
    if (this.#isOver) return;
    if (this.#head || !this.#connection.isReused || !isStaleConnection(error)) {
      this.#end(false, describeNetworkError(error, this.#connection.isHandshaking));
      return;
    }
    this.#connection.destroy();
    this.#connection = this.connections.take(true);
    this.start();
  }

  #end(isComplete: boolean, failure?: NetworkFailure): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#cancelTimer();
    clearTimeout(this.#bodyTimer);
    if (isComplete) this.connections.giveBack(this.#connection);
    else this.#connection.destroy();

    if (this.#head) {
      if (this.#bodyBytes > 0)
        this.#head.reply.text = Buffer.concat(this.#chunks).toString("utf8", 0, keptBytes);
      this.onOutcome(this.#head);
    } else {
      this.onOutcome({ endedAt: this.clock.now(), ...(failure as NetworkFailure) });
    }
  }
}
