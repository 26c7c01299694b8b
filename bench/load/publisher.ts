import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scope } from "../support/scope.ts";
import type { EventSource } from "./events.ts";
import { readMessages } from "./http-stream.ts";

const ONE = "mutation($input:EventInput!){publishEvent(input:$input){event{id}}}";
const MANY = "mutation($events:[EventInput!]!){publishEvents(events:$events){results{event{id}}}}";
const RETRY_DELAY_MS = 50;
const MAX_RETRIES = 600;
const REPLY_TIMEOUT_MS = 60_000;
/** Under the five seconds after which a Node server closes an idle connection. */
const REUSE_WITHIN_MS = 3000;

/** A kept-alive connection with one request at a time. */
class Connection {
  lastUsedAt = 0;
  readonly socket: Socket;
  private waiting: { resolve(reply: string): void; reject(error: Error): void } | undefined;

  constructor(port: number) {
    this.socket = connect({ host: "127.0.0.1", port, noDelay: true, timeout: REPLY_TIMEOUT_MS });
    this.socket.on("timeout", () => this.socket.destroy(new Error("A publish got no answer")));
    this.socket.on("error", (error) => this.waiting?.reject(error));
    this.socket.on("close", () => this.waiting?.reject(new Error("A publish's connection was closed")));
    readMessages(this.socket, (_head, body) => this.waiting?.resolve(body));
  }

  exchange(request: string): Promise<string> {
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      this.socket.write(request, "latin1");
    });
  }
}

/** Publishes a source's events in order of their serial numbers, on as many connections as are needed. */
export class Publisher {
  /** The next event's serial number. */
  serial = 0;
  private readonly idle: Connection[] = [];
  private readonly head: string;

  constructor(
    private readonly scope: Scope,
    private readonly access: { port: number; token: string },
    private readonly source: EventSource,
  ) {
    this.head = [
      "POST /graphql HTTP/1.1",
      `host: 127.0.0.1:${access.port}`,
      `authorization: Bearer ${access.token}`,
      "accept: application/json",
      "content-type: application/json",
      "content-length: ",
    ].join("\r\n");
  }

  /** One request: publishEvent for a single event, otherwise publishEvents. */
  async publish(count = 1): Promise<void> {
    const body = this.nextBody(count);
    const request = `${this.head}${body.length}\r\n\r\n${body}`;
    for (let retries = 0; ; retries++) {
      const connection = this.takeConnection();
      const reply = await connection.exchange(request);
      connection.lastUsedAt = performance.now();
      this.idle.push(connection);
      if (reply.includes('"event":{"id"') && !reply.includes('"errors"')) return;
      // UNAVAILABLE is back-pressure: the wait counts against the system, as it would for a real client.
      if (!reply.includes('"UNAVAILABLE"') || retries === MAX_RETRIES) {
        throw new Error(`A publish failed: ${reply.slice(0, 500)}`);
      }
      await sleep(RETRY_DELAY_MS);
    }
  }

  private nextBody(count: number): string {
    let events = this.source(this.serial++);
    if (count === 1) return `{"query":"${ONE}","variables":{"input":${events}}}`;
    for (let added = 1; added < count; added++) events += `,${this.source(this.serial++)}`;
    return `{"query":"${MANY}","variables":{"events":[${events}]}}`;
  }

  private takeConnection(): Connection {
    for (let found = this.idle.pop(); found; found = this.idle.pop()) {
      if (found.socket.writable && performance.now() - found.lastUsedAt < REUSE_WITHIN_MS) return found;
      found.socket.destroy();
    }
    const connection = new Connection(this.access.port);
    this.scope.defer(() => connection.socket.destroy());
    return connection;
  }
}
