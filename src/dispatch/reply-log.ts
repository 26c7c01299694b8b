import { unique } from "../core/collections.ts";
import { limits } from "../core/limits.ts";
import { mask } from "../destinations/urls.ts";

// Masking anything shorter would garble replies and hide nothing.
const shortestSecret = 4;

/** Returns a function that makes a receiver's words safe to store: without credentials, and within the limit. */
export function replyCleaner(secrets: string[]): (text: string) => string {
  const forms = unique(
    secrets.flatMap((secret) => {
      const inJson = JSON.stringify(secret).slice(1, -1);
      return [secret, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(secret)];
    }),
  )
    .filter((form) => form.length >= shortestSecret)
    .sort((a, b) => b.length - a.length);

  return (text) => {
    if (text === "") return text;
    let clean = text;
    for (const form of forms) clean = clean.replaceAll(form, mask);
    // PostgreSQL cannot store NUL.
    clean = clean.replaceAll("\0", "\uFFFD").toWellFormed();
    if (clean.length * 3 <= limits.replyBytes) return clean;
    const room = new Uint8Array(limits.replyBytes);
    // By way of the bytes, so that the result does not keep the whole reply in memory.
    return Buffer.from(room.buffer, 0, new TextEncoder().encodeInto(clean, room).written).toString();
  };
}
