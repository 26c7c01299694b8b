import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { deliveryFields } from "../support/api.ts";
import { isPostgres } from "../support/database.ts";
import { operatorKey, startHookline } from "../support/hookline.ts";
import { bodyOf, transports } from "../support/raw-api.ts";
import { startReceiver } from "../support/receiver.ts";

async function storedText({ path, sql }) {
  if (!isPostgres)
    return readdirSync(dirname(path))
      .map((name) => readFileSync(join(dirname(path), name), "latin1"))
      .join();
  const tables = await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  return JSON.stringify(
    await Promise.all(tables.map(({ tablename }) => sql(`SELECT * FROM "${tablename}"`))),
  );
}

test("no credential is in an answer, a message, the log or the database, though the receiver echoes them", async () => {
  const { api, logs, database } = await startHookline();
  const receiver = await startReceiver(({ headers }, response) => {
    const basic = atob(headers.authorization.slice("Basic ".length));
    response.writeHead(500).end(JSON.stringify({ echo: headers, basic }));
  });
  const watcher = api.overWebSocket(
    `subscription { deliveryStatusChanged { delivery { ${deliveryFields} endpoint { url } } } }`,
  );
  await api.subscribers(1);
  const admin = await api.createKey("ADMIN");
  const { id } = await api.createEndpoint({
    url: receiver.url.replace("//", "//MARKER-user:MARKER-password@"),
    headers: [{ name: "X-Key", value: "MARKER-header" }],
    secret: "MARKER-secret",
  });
  const rotated = await admin.query(`mutation { rotateEndpointSecret(id: "${id}") { secret } }`);
  await api.publish({ data: { password: "MARKER-data" } });
  const delivery = await api.awaitDelivery({ attemptCount: 1 });
  expect(receiver.requests[0].headers["x-key"]).toBe("MARKER-header");
  expect(delivery.attempts[0].responseBody).toContain("echo");

  const places = {
    delivery,
    answer: await api.query(
      "{ endpoints { nodes { url headerNames } } events { nodes { body } } apiKeys { nodes { tokenHint } } }",
    ),
    messages: await watcher.received(2),
    logs,
    database: await storedText(database),
  };
  const basic = receiver.requests[0].headers.authorization.slice("Basic ".length);
  for (const [place, content] of Object.entries(places)) {
    const text = JSON.stringify(content);
    const credentials = ["MARKER", basic, rotated.rotateEndpointSecret.secret, admin.token, operatorKey];
    expect(
      credentials.filter((credential) => text.includes(credential)),
      place,
    ).toEqual([]);
  }
});

test("an error never quotes a credential that it refuses", async () => {
  const { api, logs } = await startHookline();
  const create = (input, head = "") => `mutation ${head} { createEndpoint(input: ${input}) { secret } }`;
  const asVariable = (input) => bodyOf(create("$i", "($i: CreateEndpointInput!)"), { i: input });
  for (const body of [
    asVariable({ url: "https://u:MARKER@example.com", unknown: 1 }),
    asVariable({ url: "ftp://u:MARKER@example.com" }),
    asVariable({ url: "http://u:MARKER@example.com" }),
    asVariable({ url: ["MARKER"] }),
    asVariable({ headers: ["Authorization: MARKER"] }),
    asVariable({ headers: [{ name: "Authorization: MARKER" }] }),
    asVariable({ headers: [{ value: "MARKER" }] }),
    asVariable("MARKER"),
    bodyOf(create('{ headers: "Authorization: MARKER" }')),
    bodyOf(create('{ secret: ["MARKER"] }')),
    bodyOf(create('{ secret "MARKER" }')),
    bodyOf(create('{ secret: "MARKER", kind: $k }', "($k: EndpointKind = EVENT)"), { k: null }),
    '{"query": MARKER}',
  ]) {
    for (const send of Object.values(transports)) {
      const text = await send(api, body);
      expect(text).toMatch(/BAD_USER_INPUT|"closeCode":4400/);
      expect(text).not.toContain("MARKER");
    }
  }
  expect(logs.join()).not.toContain("MARKER");
});
