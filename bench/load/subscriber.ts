import { once } from "node:events";
import { WebSocket } from "ws";
import type { Scope } from "../support/scope.ts";

const QUERY =
  "subscription { deliveryStatusChanged { status skipped delivery { id attemptCount httpStatus } } }";

export interface Change {
  status: string;
  skipped: number;
  delivery: { id: string };
}

interface Message {
  type: string;
  payload?: { data?: { deliveryStatusChanged?: Change } };
}

/** A bare graphql-transport-ws client that watches the deliveries of its key's workspace. */
export class Subscriber {
  received = 0;
  skipped = 0;
  onChange: ((change: Change) => void) | undefined;
  private fault: string | undefined;

  static async connect(scope: Scope, port: number, token: string): Promise<Subscriber> {
    const subscriber = new Subscriber();
    const socket = new WebSocket(`ws://127.0.0.1:${port}/graphql`, "graphql-transport-ws", {
      perMessageDeflate: false,
      skipUTF8Validation: true,
    });
    const send = (message: object) => socket.send(JSON.stringify(message));
    const inTime = { signal: AbortSignal.timeout(30_000) };
    scope.defer(() => socket.terminate());
    socket.on("error", (error) => subscriber.fail(error.message));
    socket.on("close", (code, reason) => subscriber.fail(`closed with ${code} ${reason}`));

    await once(socket, "open", inTime);
    send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } });
    await once(socket, "message", inTime);
    socket.on("message", (bytes) => {
      const { type, payload }: Message = JSON.parse(bytes.toString());
      const change = payload?.data?.deliveryStatusChanged;
      if (change) subscriber.take(change);
      else if (type === "ping") send({ type: "pong" });
      else subscriber.fail(bytes.toString());
    });
    send({ type: "subscribe", id: "1", payload: { query: QUERY } });
    return subscriber;
  }

  /** Changes received or reported as skipped. Throws if the subscription has broken. */
  accountedFor(): number {
    if (this.fault) throw new Error(`A subscription failed: ${this.fault}`);
    return this.received + this.skipped;
  }

  private take(change: Change): void {
    this.received++;
    this.skipped += change.skipped;
    this.onChange?.(change);
  }

  private fail(reason: string): void {
    this.fault ??= reason;
  }
}
