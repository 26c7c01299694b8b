import { deepStrictEqual, strictEqual } from "node:assert";
import { createHmac } from "node:crypto";
import { headerOf } from "./http-stream.ts";
import type { Arrival } from "./receiver.ts";

/** Throws unless a delivery has the whole wire format, so that no system is timed doing less. */
export function checkWireFormat({ head, body }: Arrival, secret: string): void {
  const bytes = Buffer.from(body, "latin1");
  const envelope: Record<string, unknown> = JSON.parse(bytes.toString());
  deepStrictEqual(Object.keys(envelope), ["type", "workspace_id", "data", "timestamp"]);

  const timestamp = headerOf(head, "x-webhook-timestamp");
  const id = `dlv_${headerOf(head, "x-webhook-delivery")}`;
  const sign = (key: string | Buffer, prefix: string) =>
    createHmac("sha256", key).update(prefix).update(bytes);
  const signature = `v1=${sign(secret, `${timestamp}.`).digest("hex")}`;
  const standardKey = Buffer.from(secret.slice("whsec_".length), "base64");
  const expected = {
    "content-type": "application/json",
    "user-agent": "Elido-Webhooks/1.0",
    "x-webhook-event": envelope.type,
    "x-webhook-signature": signature,
    "x-elido-signature": signature,
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${sign(standardKey, `${id}.${timestamp}.`).digest("base64")}`,
  };
  for (const [name, value] of Object.entries(expected)) {
    strictEqual(headerOf(head, name), value, `A delivery's ${name} header is wrong`);
  }
}
