import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

const algorithm = "aes-256-gcm";
const ivBytes = 12;
const tagBytes = 16;
export const encryptionKeyBytes = 32;

/** Seals values for storage, as base64 of the IV, the tag and the encrypted JSON. */
export class Vault {
  readonly #key: Buffer;

  constructor(key: Buffer) {
    this.#key = key;
  }

  seal(value: unknown): string {
    const iv = randomBytes(ivBytes);
    const cipher = createCipheriv(algorithm, this.#key, iv);
    const encrypted = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), encrypted]).toString("base64");
  }

  /** Null if the text is damaged, or was sealed with another key. */
  open<T>(sealed: string): T | null {
    try {
      const bytes = Buffer.from(sealed, "base64");
      const decipher = createDecipheriv(algorithm, this.#key, bytes.subarray(0, ivBytes), {
        authTagLength: tagBytes,
      });
      decipher.setAuthTag(bytes.subarray(ivBytes, ivBytes + tagBytes));
      const encrypted = bytes.subarray(ivBytes + tagBytes);
      return JSON.parse(Buffer.concat([decipher.update(encrypted), decipher.final()]).toString());
    } catch {
      return null;
    }
  }
}
