import type { Socket } from "node:net";

const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i;
const CHUNKED = /\r\ntransfer-encoding: *chunked/i;
const LAST_CHUNK = "\r\n0\r\n\r\n";

/**
 * Splits a socket's bytes into HTTP/1.1 messages, as latin1 text (one character a byte). The load shares its
 * cores with the system under test, and node:http would cost as much as some of the systems do. A chunked
 * body keeps its framing: callers only search it.
 */
export function readMessages(socket: Socket, onMessage: (head: string, body: string) => void): void {
  let pending = "";
  let needed = 0;
  socket.on("data", (chunk: Buffer) => {
    pending += chunk.toString("latin1");
    while (pending.length > 0 && pending.length >= needed) {
      const headEnd = pending.indexOf("\r\n\r\n");
      if (headEnd < 0) return;
      const head = pending.slice(0, headEnd);
      const bodyStart = headEnd + 4;
      const length = CONTENT_LENGTH.exec(head)?.[1];
      needed = bodyStart + Number(length ?? 0);
      if (length === undefined && CHUNKED.test(head)) {
        const last = pending.indexOf(LAST_CHUNK, headEnd);
        if (last < 0) return;
        needed = last + LAST_CHUNK.length;
      }
      if (pending.length < needed) return;
      const body = pending.slice(bodyStart, needed);
      pending = pending.slice(needed);
      needed = 0;
      onMessage(head, body);
    }
  });
}

/** Text as its UTF-8 bytes, one character each, so that a request is assembled without encoding it again. */
export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

export const headerOf = (head: string, name: string): string | undefined =>
  new RegExp(`\r\n${name}: *([^\r]*)`, "i").exec(head)?.[1];
