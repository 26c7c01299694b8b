import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import type { Api } from "../test/support/api.ts";
import { Random } from "./random.ts";

const query = "subscription { deliveryStatusChanged { status delivery { id event { type data } } } }";

export interface Tally {
  visits: number;
  /** Those on which at least one change arrived. */
  served: number;
}

/** Subscribes for a while, and leaves politely or by dropping the connection. Says whether a change arrived. */
type Visit = (api: Api, stayMs: number, isAbrupt: boolean) => Promise<boolean>;

const overWebSocket: Visit = async (api, stayMs, isAbrupt) => {
  let socket: WebSocket;
  let isServed = false;
  const client = createClient({
    url: api.url.replace("http", "ws"),
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${api.token}` },
    retryAttempts: 0,
    on: { opened: (opened) => (socket = opened as WebSocket) },
  });
  const leave = client.subscribe(
    { query },
    { next: ({ data }) => (isServed ||= Boolean(data)), error() {}, complete() {} },
  );
  await sleep(stayMs);
  if (isAbrupt && socket) socket.terminate();
  else leave();
  return isServed;
};

const overSse: Visit = async (api, stayMs, isAbrupt) => {
  let isServed = false;
  const headers = {
    accept: "text/event-stream",
    "content-type": "application/json",
    authorization: `Bearer ${api.token}`,
  };
  const outgoing = request(api.url, { method: "POST", headers, agent: false }).end(JSON.stringify({ query }));
  const [response] = await once(outgoing, "response");
  // Leaving is the only way to end the stream, and Node reports it as an error.
  outgoing.on("error", () => {});
  response.on("data", (chunk) => (isServed ||= chunk.includes('"deliveryStatusChanged":{')));
  await sleep(stayMs);
  if (isAbrupt) outgoing.socket.resetAndDestroy();
  else outgoing.destroy();
  return isServed;
};

export const transports = { WebSocket: overWebSocket, SSE: overSse };

/** Keeps so many subscribers coming and going until the deadline. */
export async function churn(
  api: Api,
  transport: keyof typeof transports,
  seats: number,
  deadline: number,
): Promise<Tally> {
  const tally = { visits: 0, served: 0 };
  async function keepVisiting(_: unknown, seat: number): Promise<void> {
    const random = new Random(`${transport} ${seat}`);
    while (performance.now() < deadline) {
      if (await transports[transport](api, random.between(200, 2000), random.fraction() < 0.5))
        tally.served++;
      tally.visits++;
    }
  }
  await Promise.all(Array.from({ length: seats }, keepVisiting));
  return tally;
}
