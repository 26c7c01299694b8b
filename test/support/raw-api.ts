// The API's transports at the level of text and sockets, for what a client library would hide.
import { once } from "node:events";
import { request } from "node:http";
import { onTestFinished } from "vitest";
import WebSocket from "ws";
import { until } from "./wait.ts";

/** An acknowledged graphql-ws connection. `texts` has every later message as it came. */
export async function openSocket(api) {
  const socket = new WebSocket(api.url.replace("http", "ws"), "graphql-transport-ws");
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  const payload = api.token ? { authorization: `Bearer ${api.token}` } : {};
  socket.send(JSON.stringify({ type: "connection_init", payload }));
  await once(socket, "message");
  const peer = { socket, texts: [], closeCode: undefined };
  socket.on("message", (text) => peer.texts.push(String(text)));
  socket.on("close", (closeCode) => Object.assign(peer, { closeCode }));
  socket.on("error", () => {});
  /** `request` is an object, or JSON text. */
  const start = (id, request) => {
    const text = typeof request === "string" ? request : JSON.stringify(request);
    socket.send(`{"id":"${id}","type":"subscribe","payload":${text}}`);
  };
  return Object.assign(peer, { start });
}

/** Each sends one request's JSON text, and gives the text of its result. */
export const transports = {
  HTTP: async (api, body) => (await api.post(body)).text(),
  async WebSocket(api, body) {
    const peer = await openSocket(api);
    peer.start("1", body);
    await until(() => peer.texts.length > 0 || peer.closeCode);
    peer.socket.terminate();
    if (peer.texts.length === 0) return JSON.stringify({ closeCode: peer.closeCode });
    const [text] = peer.texts;
    const payload = text.slice(text.indexOf('"payload":') + '"payload":'.length, -1);
    return payload.startsWith("[") ? `{"errors":${payload}}` : payload;
  },
};

export const bodyOf = (query, variables?) => JSON.stringify({ query, variables });

/** A subscription over server-sent events. Nothing is read from its socket until `read` is called. */
export async function openStream(api, query) {
  const headers = {
    accept: "text/event-stream",
    "content-type": "application/json",
    ...(api.token && { authorization: `Bearer ${api.token}` }),
  };
  const outgoing = request(api.url, { method: "POST", headers, agent: false }).on("error", () => {});
  onTestFinished(() => void outgoing.destroy());
  const [response] = await once(outgoing.end(bodyOf(query)), "response");
  const stream = { messages: [], isComplete: false, isBroken: false, close: () => outgoing.destroy() };
  response.on("error", () => Object.assign(stream, { isBroken: true }));
  let rest = "";
  function read() {
    response.setEncoding("utf8").on("data", (text) => {
      const events = (rest + text).split("\n\n");
      rest = events.pop();
      for (const event of events) {
        if (event.includes("event: complete")) stream.isComplete = true;
        else if (event.includes("event: next"))
          stream.messages.push(JSON.parse(/^data: (.*)/m.exec(event)[1]));
      }
    });
    return stream;
  }
  return Object.assign(stream, { read });
}

export const repeat = (count, textOf) => Array.from({ length: count }, (_, n) => textOf(n)).join(" ");
