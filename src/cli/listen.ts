import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { conflict, messageOf } from "../core/errors.ts";
import { formatBytes, limits } from "../core/limits.ts";
import { verifyWebhook, type WebhookRequest } from "../verify/index.ts";
import { stopSignal } from "./stop-signal.ts";

interface Options {
  host: string;
  port: number;
  secret?: string[];
  status: number;
  /** In seconds. */
  delay: number;
}

type Received = Omit<WebhookRequest, "secret">;

/** Shows as escapes whatever could drive the terminal, reorder text, or start a line that poses as ours. */
const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const howToCheck = "paste the endpoint's secret here and press Enter, or start with --secret whsec_...";

function verdictOn(received: Received, secret: string[]): string {
  if (secret.length === 0) return `Signature not checked: ${howToCheck}`;
  try {
    return verifyWebhook({ ...received, secret }).usedPreviousSecret
      ? "Signature valid, by the previous secret: the endpoint has a newer one."
      : "Signature valid.";
  } catch (error) {
    return `Signature INVALID. ${messageOf(error)}`;
  }
}

/** Null if it is too large to keep. */
async function readBody(request: IncomingMessage): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= limits.requestBytes) chunks.push(chunk);
  }
  return bytes <= limits.requestBytes ? Buffer.concat(chunks) : null;
}

class Listener {
  readonly #secrets: string[];
  #latest: Received | undefined;

  constructor(readonly options: Options) {
    this.#secrets = options.secret ?? [];
  }

  /** The secret exists only once the endpoint does, which is usually after this command has started. */
  addSecret(line: string): void {
    const secret = /whsec_[^\s"',]+/.exec(line)?.[0] ?? line.trim();
    if (!secret) return;
    this.#secrets.push(secret);
    const latest = this.#latest ? ` The latest request: ${verdictOn(this.#latest, this.#secrets)}` : "";
    console.log(`Checking signatures with that secret.${latest}\n`);
  }

  async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { status, delay } = this.options;
    const heading = `${new Date().toISOString()} ${printable(`${request.method} ${request.url}`)}`;
    const body = await readBody(request);
    if (!body) {
      console.log(`${heading}\nAnswering 413: the body is over ${formatBytes(limits.requestBytes)}.\n`);
      response.writeHead(413).end();
      return;
    }
    this.#latest = { body, headers: request.headers, now: Date.now() };
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
    const shown = [...headers, "", body.toString()].map((line) => line && `  ${printable(line)}`);
    const answer = `Answering ${status}${delay > 0 ? ` after ${delay} s` : ""}.`;
    console.log([heading, ...shown, "", verdictOn(this.#latest, this.#secrets), answer, ""].join("\n"));
    setTimeout(() => response.writeHead(status).end(), delay * 1000);
  }
}

export async function listen(options: Options): Promise<void> {
  const stopped = stopSignal();
  const listener = new Listener(options);
  const server = createServer((request, response) => {
    listener
      .receive(request, response)
      .catch(() => console.log("A request broke off before its body ended.\n"));
  });
  await once(server.listen(options.port, options.host), "listening").catch((error) => {
    throw conflict(
      `Cannot listen on ${options.host}:${options.port} (${error.code}). Choose another --port or --host.`,
    );
  });
  process.stdout.on("error", () => process.exit(0));

  const { address, family, port } = server.address() as AddressInfo;
  console.log(
    `Listening on http://${family === "IPv6" ? `[${address}]` : address}:${port}/webhooks (or any other path).`,
  );
  console.log(
    "Hookline sends to this machine only if it runs with HOOKLINE_ALLOW_NETWORKS=127.0.0.0/8,::1/128",
  );
  console.log(options.secret ? "Checking signatures.\n" : `To check signatures, ${howToCheck}\n`);
  if (!options.secret)
    createInterface({ input: process.stdin }).on("line", (line) => listener.addSecret(line));

  await stopped;
  process.exit(0);
}
