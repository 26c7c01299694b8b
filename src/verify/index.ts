// Published as `hookline/verify`, for receivers. It must load nothing but node:crypto.
import { createHmac, timingSafeEqual } from "node:crypto";

/** Node's `request.headers`, a Fetch `Headers`, or a plain object with names in any case. */
export type WebhookHeaders =
  | { forEach(visit: (value: string, name: string) => void): void }
  | Readonly<Record<string, string | readonly string[] | undefined>>;

export interface WebhookRequest {
  /** The body exactly as it arrived, before any JSON parser. */
  body: string | Uint8Array | ArrayBuffer;
  headers: WebhookHeaders;
  /** The endpoint's secret, or several of which any may match. Unset ones are passed over. */
  secret: string | undefined | readonly (string | undefined)[];
  /** How far the request's timestamp may be from now, either way. Default 300. */
  toleranceSeconds?: number;
  /** Unix milliseconds. Default: the system's clock. */
  now?: number;
}

export interface WebhookEvent<Data = Record<string, unknown>> {
  type: string;
  workspace_id: number;
  data: Data;
  /** When it was published, such as `2027-03-01T08:15:42Z`. */
  timestamp: string;
}

export interface VerifiedWebhook<Data = Record<string, unknown>> {
  /** Read by `JSON.parse`, which rounds very long numbers. The body still has every digit. */
  event: WebhookEvent<Data>;
  /** The secret has been rotated, and the one given works only until its grace period ends. */
  usedPreviousSecret: boolean;
}

export type FailureReason =
  | "missing_secret"
  | "body_not_raw"
  | "missing_header"
  | "malformed_header"
  | "signature_mismatch"
  | "timestamp_too_old"
  | "timestamp_in_future"
  | "body_not_json";

/** Its message never quotes a secret or the request, so it is safe to log and to answer with. */
export class WebhookVerificationError extends Error {
  override readonly name = "WebhookVerificationError";

  constructor(
    readonly reason: FailureReason,
    message: string,
  ) {
    super(message);
  }
}

function fail(reason: FailureReason, message: string): never {
  throw new WebhookVerificationError(reason, message);
}

const rawBodyAdvice =
  'Pass the body as it arrived: express.raw({ type: "application/json" }) in Express, or `await request.text()` with Fetch.';

function bytesOf(body: WebhookRequest["body"]): Buffer {
  if (typeof body === "string") return Buffer.from(body);
  if (ArrayBuffer.isView(body)) return Buffer.from(body.buffer, body.byteOffset, body.byteLength);
  if (body instanceof ArrayBuffer) return Buffer.from(body);
  return fail(
    "body_not_raw",
    `The body is neither text nor bytes: it was parsed, or not read. ${rawBodyAdvice}`,
  );
}

function byLowerCaseName(headers: WebhookHeaders): Map<string, string> {
  const values = new Map<string, string>();
  const add = (value: unknown, name: string): void =>
    void values.set(name.toLowerCase(), String(value ?? "").trim());
  if (typeof headers?.forEach === "function") headers.forEach(add);
  else for (const [name, value] of Object.entries(headers ?? {})) add(value, name);
  return values;
}

const digestsIn = (header: string): Buffer[] =>
  [...header.matchAll(/\bv1=([0-9a-f]{64})\b/g)].map(([, hex]) => Buffer.from(hex as string, "hex"));

function readSignatures(headers: Map<string, string>): {
  timestamp: string;
  current: Buffer[];
  previous: Buffer[];
} {
  const required = (name: string): string =>
    headers.get(name.toLowerCase()) || fail("missing_header", `The request has no ${name} header.`);
  const current = digestsIn(required("X-Webhook-Signature"));
  const timestamp = required("X-Webhook-Timestamp");
  if (current.length === 0) fail("malformed_header", "X-Webhook-Signature is not v1= and 64 hex digits.");
  if (!/^\d{1,12}$/.test(timestamp)) fail("malformed_header", "X-Webhook-Timestamp is not in Unix seconds.");
  // The middle of this header's name is the sender's HOOKLINE_BRAND.
  const previous = [...headers].flatMap(([name, value]) =>
    /^x-.+-signature-previous$/.test(name) ? digestsIn(value) : [],
  );
  return { timestamp, current, previous };
}

function explainMismatch(body: Buffer, sentLength: string | undefined): never {
  if (sentLength && Number(sentLength) !== body.length) {
    fail(
      "body_not_raw",
      `The body's length is not its Content-Length, so it was changed, perhaps parsed and written again. ${rawBodyAdvice}`,
    );
  }
  fail(
    "signature_mismatch",
    "The signature does not match. Use this endpoint's whole secret, with any whsec_ prefix, and the body as it arrived.",
  );
}

function checkAge(ageSeconds: number, toleranceSeconds: number): void {
  // Written so that a NaN fails.
  if (Math.abs(ageSeconds) <= toleranceSeconds) return;
  const allowed = `and at most ${toleranceSeconds} are allowed. Check both machines' clocks.`;
  if (ageSeconds < 0)
    fail("timestamp_in_future", `The request is dated ${-ageSeconds} seconds ahead, ${allowed}`);
  fail("timestamp_too_old", `The request was signed ${ageSeconds} seconds ago, ${allowed}`);
}

/**
 * Checks that a request was signed with the endpoint's secret a moment ago, and returns its event.
 * It throws rather than return a verdict, so that a forgotten check cannot let a forgery in.
 *
 * @throws {WebhookVerificationError} whose `reason` says why.
 */
export function verifyWebhook<Data = Record<string, unknown>>(
  request: WebhookRequest,
): VerifiedWebhook<Data> {
  const { toleranceSeconds = 300, now = Date.now() } = request;
  const secrets = [request.secret].flat().flatMap((secret) => secret?.trim() || []);
  if (secrets.length === 0)
    fail("missing_secret", "No secret was given. Call verifyWebhook({ body, headers, secret }).");
  const body = bytesOf(request.body);
  const headers = byLowerCaseName(request.headers);
  const { timestamp, current, previous } = readSignatures(headers);

  const expected = secrets.map((secret) =>
    createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest(),
  );
  const matches = (digest: Buffer): boolean => expected.some((own) => timingSafeEqual(own, digest));
  const usedPreviousSecret = !current.some(matches);
  if (usedPreviousSecret && !previous.some(matches)) explainMismatch(body, headers.get("content-length"));
  // After the signature, so that a complaint about time is always about a genuine request.
  checkAge(Math.floor(now / 1000) - Number(timestamp), toleranceSeconds);

  try {
    return { event: JSON.parse(body.toString()), usedPreviousSecret };
  } catch {
    return fail("body_not_json", "The signature holds, but the body is not JSON.");
  }
}
