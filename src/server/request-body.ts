import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { malformed } from "../graphql/pipeline/pipeline.ts";
import type { Ticket } from "./intake.ts";

/** After a refusal the rest of the body is read and dropped, so that the caller gets to see the answer. */
export function readBody(request: IncomingMessage, ticket: Ticket): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    ticket.check(Number(request.headers["content-length"]));
    const chunks: Buffer[] = [];
    const onData = (chunk: Buffer): void => {
      try {
        ticket.add(chunk.length);
        chunks.push(chunk);
      } catch (error) {
        request.off("data", onData).off("end", onEnd).resume();
        chunks.length = 0;
        reject(error);
      }
    };
    const onEnd = (): void => {
      const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      chunks.length = 0;
      // Decoding would silently turn bad bytes into U+FFFD, and store that.
      if (isUtf8(body)) resolve(body);
      else reject(malformed("The request must be encoded as UTF-8."));
    };
    const onAbort = (): void => reject(malformed("The request was cut off."));
    if (request.destroyed) onAbort();
    request.on("data", onData).on("end", onEnd).on("error", onAbort);
  });
}
