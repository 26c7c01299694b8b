import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

interface Answer {
  status: number;
  delayMs: number;
  body: object;
}

const accept = (delayMs: number): Answer => ({ status: 200, delayMs, body: { received: true } });
const refuse = (status: number, error: string): Answer => ({
  status,
  delayMs: randomInt(5, 60),
  body: { error },
});

/** The slow endpoint's time-out, which its receiver sometimes overruns. */
export const slowTimeoutSeconds = 2;

const answers = {
  healthy: () => accept(randomInt(8, 70)),
  flaky: () =>
    randomInt(3) === 0 ? refuse(500, "Deadlock detected; try again") : accept(randomInt(30, 220)),
  slow: () => accept(randomInt(600, slowTimeoutSeconds * 1100)),
  down: () => refuse(503, "No healthy upstream"),
} satisfies Record<string, () => Answer>;

export type ReceiverName = keyof typeof answers;

export interface Receivers {
  urlOf(name: ReceiverName): string;
  close(): void;
}

/** One loopback server, on which the path chooses the behaviour. */
export async function startReceivers(): Promise<Receivers> {
  const byPath = new Map(Object.entries(answers).map(([name, answer]) => [`/${name}`, answer]));
  const server = createServer((request, response) => {
    const { status, delayMs, body } = byPath.get(request.url ?? "")?.() ?? refuse(404, "No such receiver");
    request.resume();
    setTimeout(() => {
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    }, delayMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    urlOf: (name) => `http://127.0.0.1:${port}/${name}`,
    close: () => server.close().closeAllConnections(),
  };
}
