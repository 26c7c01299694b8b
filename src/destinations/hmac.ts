import { hash } from "node:crypto";

const blockBytes = 64;
const digestBytes = 32;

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
    const inner = Buffer.allocUnsafe(blockBytes + prefix.length + body.length);
    inner.set(this.#innerPad);
    inner.write(prefix, blockBytes, "latin1");
    inner.set(body, blockBytes + prefix.length);
    this.#outer.write(hash("sha256", inner, "binary"), blockBytes, "latin1");
    return hash("sha256", this.#outer, encoding);
  }
}
