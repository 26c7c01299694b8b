import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { messageOf } from "../../core/errors.ts";
import { clientConfig } from "./postgres.ts";
import { channel, messageDecoder } from "./postgres-messages.ts";

export interface ListenerEvents {
  onMessage(message: unknown): void;
  /** Messages sent while there is a problem are lost. */
  onState(problem: string | null): void;
}

const pingEveryMs = 1000;
const pingTimeoutMs = 5000;
const reconnectAfterMs = 250;

/** Keeps a LISTEN connection open until the signal aborts. Prisma has no way to LISTEN, so this uses its driver. */
export async function listen(
  url: string,
  processId: string,
  events: ListenerEvents,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const client = new pg.Client({ ...clientConfig(url), query_timeout: pingTimeoutMs });
    const broken = new AbortController();
    const decode = messageDecoder(processId, events.onMessage);
    client.on("error", (error) => broken.abort(error));
    client.on("notification", ({ payload = "" }) => {
      try {
        decode(payload);
      } catch (error) {
        broken.abort(error);
      }
    });
    const stop = (): void => broken.abort();
    signal.addEventListener("abort", stop);
    try {
      await client.connect();
      await client.query(`LISTEN ${channel}`);
      events.onState(null);
      // A connection that the network has dropped looks just like a quiet one until it is used.
      for (;;) {
        await delay(pingEveryMs, undefined, { signal: broken.signal });
        await client.query("");
      }
    } catch (error) {
      if (!signal.aborted) events.onState(messageOf(broken.signal.reason ?? error));
    }
    signal.removeEventListener("abort", stop);
    await client.end();
    if (!signal.aborted) await delay(reconnectAfterMs);
  }
}
