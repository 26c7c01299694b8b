import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scope } from "../support/scope.ts";
import { serialIn } from "./events.ts";
import { readMessages } from "./http-stream.ts";

export interface Arrival {
  path: string;
  serial: number;
  head: string;
  body: string;
}

/** Longer than a sender's time-out, so that only a delivery that is lost or put off ends the run. */
const STALL_MS = 30_000;

export const reply = (status: string, body = ""): Buffer =>
  Buffer.from(`HTTP/1.1 ${status}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);

/** A loopback server that counts distinct deliveries: an event counts once for each path. */
export class Receiver {
  /** The answer to every request; none leaves the sender hanging. */
  reply: Buffer | undefined = reply("200 OK");
  delayMs = 0;
  onArrival: ((arrival: Arrival) => void) | undefined;
  count = 0;
  repeats = 0;
  lastArrivalAt = 0;

  private readonly seen = new Map<string, Set<number>>();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.accept(socket));

  static async start(scope: Scope): Promise<Receiver> {
    const receiver = new Receiver();
    await once(receiver.server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
    scope.defer(() => {
      receiver.server.close();
      for (const socket of receiver.sockets) socket.destroy();
    });
    return receiver;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  url(endpoint: number | string): string {
    return `${this.origin}/hooks/${endpoint}`;
  }

  /** Resolves, with the time of the last arrival, once `total` have arrived since the start. */
  async reach(total: number): Promise<number> {
    const calledAt = performance.now();
    while (this.count < total) {
      if (performance.now() - Math.max(calledAt, this.lastArrivalAt) > STALL_MS) {
        throw new Error(`Deliveries stopped at ${this.count} of ${total}`);
      }
      await sleep(20);
    }
    if (this.count > total) throw new Error(`${this.count} deliveries arrived where ${total} were due`);
    return this.lastArrivalAt;
  }

  private accept(socket: Socket): void {
    this.sockets.add(socket);
    socket.on("close", () => this.sockets.delete(socket));
    // A sender that times out or stops resets its connections.
    socket.on("error", () => {});
    readMessages(socket, (head, body) => {
      this.record(head, body);
      const answer = this.reply;
      if (!answer) return;
      if (this.delayMs > 0) setTimeout(() => socket.write(answer), this.delayMs);
      else socket.write(answer);
    });
  }

  private record(head: string, body: string): void {
    const serial = serialIn(body);
    if (serial === undefined) return;
    const path = head.slice("POST ".length, head.indexOf(" HTTP/"));
    let serials = this.seen.get(path);
    if (!serials) {
      serials = new Set();
      this.seen.set(path, serials);
    }
    if (serials.has(serial)) {
      this.repeats++;
      return;
    }
    serials.add(serial);
    this.count++;
    this.lastArrivalAt = performance.now();
    this.onArrival?.({ path, serial, head, body });
  }
}
