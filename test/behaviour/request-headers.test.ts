import { expect, test } from "vitest";
import {
  listeningEndpoint,
  nextRequest,
  readEndpoint,
  rotate,
  sendTest,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

test("extra headers are sent, and kept by an update that gives no value", async () => {
  const { api } = await startHookline();
  const headers = [
    { name: "Authorization", value: "Bearer abc123" },
    { name: "X-Tenant", value: "north" },
  ];
  const { id, receiver } = await listeningEndpoint(api, { headers });
  expect((await nextRequest(api, receiver)).headers).toMatchObject({
    authorization: "Bearer abc123",
    "x-tenant": "north",
  });

  expect(await api.updateEndpoint(id, { headers: [{ name: "x-tenant" }] }, "headerNames")).toEqual({
    headerNames: ["x-tenant"],
  });
  const sent = (await nextRequest(api, receiver)).headers;
  expect([sent["x-tenant"], sent.authorization]).toEqual(["north", undefined]);
});

test("no header that Hookline sends, and no hop-by-hop header, can be set", async () => {
  const { api } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api);
  await rotate(api, id);
  await sendTest(api, id);
  const [own] = await receiver.received(1);
  const names = [
    ...Object.keys(own.headers),
    "Transfer-Encoding",
    "Upgrade",
    "TE",
    "Proxy-Authorization",
    "A\r\nB",
  ];
  for (const header of [
    ...names.map((name) => ({ name, value: "x" })),
    { name: "X-Note", value: "a\r\nB: c" },
  ])
    await expect(api.updateEndpoint(id, { headers: [header] }), header.name).rejects.toMatchObject({
      code: "BAD_USER_INPUT",
    });
});

test("credentials in a URL become Basic authorization, and are masked when read or repeated", async () => {
  const { api, logs } = await startHookline();
  const receiver = await startReceiver(
    ({ headers }, response) => void response.writeHead(401).end(`${headers.authorization} p@ss:wörd`),
  );
  const host = `127.0.0.1:${receiver.port}`;
  const { id } = await api.createEndpoint({ url: `http://robot:p%40ss:wörd@${host}/a b?c=é#d` });
  const { url } = await readEndpoint(api, id, "url");
  expect(url).toBe(`http://***@${host}/a%20b?c=%C3%A9`);
  await api.updateEndpoint(id, { url });

  const request = await nextRequest(api, receiver);
  expect(request.url).toBe("/a%20b?c=%C3%A9");
  expect(request.headers.authorization).toBe(`Basic ${Buffer.from("robot:p@ss:wörd").toString("base64")}`);
  expect((await api.awaitDelivery({ attemptCount: 1 })).attempts[0].responseBody).toBe("Basic *** ***");
  expect(logs.join()).not.toMatch(/robot|wörd/);
});
