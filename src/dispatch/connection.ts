import type { LookupFunction, Socket } from "node:net";
import { buildConnector, Client } from "undici";
import type { AddressGuard } from "../destinations/address-guard.ts";

export class DnsError extends Error {}

// Node drops one of a name's addresses for the next after 250 ms, which a distant receiver can never meet.
const nextAddressAfterMs = 750;

/** Builds sockets that dial only what the guard has passed. Node skips the look-up for literal addresses. */
export function guardedConnector(guard: AddressGuard, protocol: string): buildConnector.connector {
  const lookup: LookupFunction = (hostname, { all }, callback) => {
    guard.resolve(hostname, protocol).then(
      (addresses) =>
        all ? callback(null, addresses) : callback(null, addresses[0]?.address ?? "", addresses[0]?.family),
      (cause) => callback(new DnsError(`${hostname} could not be resolved`, { cause }), ""),
    );
  };
  // The attempt's own time-out covers connecting.
  return buildConnector({
    lookup,
    timeout: 0,
    allowH2: false,
    autoSelectFamilyAttemptTimeout: nextAddressAfterMs,
  });
}

const keepAliveMs = 15_000;

/** One keep-alive connection, which carries one request at a time. */
export class Connection {
  readonly client: Client;
  /** It has carried a whole exchange, so the other side may have closed it since. */
  isReused = false;
  /** TCP is up and TLS is not. */
  isHandshaking = false;
  #socket: Socket | undefined;

  constructor(origin: string, connector: buildConnector.connector, onClose: () => void) {
    const connect: buildConnector.connector = (options, callback) => {
      this.isReused = false;
      const socket = connector(options, callback) as unknown as Socket;
      socket.once("connect", () => {
        this.isHandshaking = options.protocol === "https:";
      });
      socket.once("secureConnect", () => {
        this.isHandshaking = false;
      });
      socket.once("close", onClose);
      this.#socket = socket;
    };
    this.client = new Client(origin, {
      connect,
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: keepAliveMs,
      keepAliveMaxTimeout: keepAliveMs,
      maxHeaderSize: 64 * 1024,
    });
  }

  get isOpen(): boolean {
    return this.#socket?.destroyed === false;
  }

  destroy(): void {
    this.client.destroy(() => {});
    // The client does not know of a socket that is still connecting.
    this.#socket?.destroy(new Error("Abandoned"));
  }
}
