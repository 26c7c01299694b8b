import { hash } from "node:crypto";

const blockBytes = 64;
const digestBytes = 32;
// Signing is synchronous, so one buffer serves every message that fits.
const scratch = Buffer.alloc(32 * 1024);

/** HMAC-SHA256 (RFC 2104) from one-shot hashes. `createHmac` sets up a native object on every call. */
export class Hmac {
  readonly #innerPad = Buffer.alloc(blockBytes, 0x36);
  readonly #outer = Buffer.alloc(blockBytes + digestBytes, 0x5c);

  constructor(key: Buffer) {
    const block = key.length > blockBytes ? hash("sha256", key, "buffer") : key;
    block.forEach((byte, index) => {
      this.#innerPad[index] = byte ^ 0x36;
      this.#outer[index] = byte ^ 0x5c;
    });
  }

  /** Signs the ASCII `prefix` followed by `body`. */
  sign(prefix: string, body: Buffer, encoding: "hex" | "base64"): string {
    const length = blockBytes + prefix.length + body.length;
    const inner = length <= scratch.length ? scratch.subarray(0, length) : Buffer.allocUnsafe(length);
    inner.set(this.#innerPad);
    inner.write(prefix, blockBytes, "latin1");
    inner.set(body, blockBytes + prefix.length);
    this.#outer.write(hash("sha256", inner, "binary"), blockBytes, "latin1");
    return hash("sha256", this.#outer, encoding);
  }
}
