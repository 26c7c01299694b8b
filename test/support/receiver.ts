import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { onTestFinished } from "vitest";
import { until } from "./wait.ts";

/**
 * A loopback server that keeps what it is sent. `respond(request, response)` returns a status, or nothing if
 * it answers by itself or not at all. A test may replace `receiver.respond` at any time.
 */
export async function startReceiver(respond = () => 200, { tls, port: wantedPort = 0 } = {}) {
  const receiver = {
    respond,
    requests: [],
    connections: 0,
    /** Resolves with the requests once there are at least so many. */
    received: (count, timeout?) =>
      until(() => receiver.requests.length >= count && receiver.requests, timeout),
  };
  const listener = (incoming, response) => {
    const chunks = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", async () => {
      const body = Buffer.concat(chunks);
      const request = {
        url: incoming.url,
        headers: incoming.headers,
        body,
        response,
        get json() {
          return JSON.parse(body.toString());
        },
      };
      receiver.requests.push(request);
      const status = await receiver.respond(request, response);
      if (typeof status === "number") response.writeHead(status).end();
    });
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.on("connection", () => receiver.connections++);
  await once(server.listen({ port: wantedPort, host: "127.0.0.1", backlog: 2048 }), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const { port } = server.address();
  const origin = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  return Object.assign(receiver, { server, port, origin, url: `${origin}/hook`, close });
}
