import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

const one = "mutation ($input: EventInput!) { publishEvent(input: $input) { isDuplicate } }";
const batch = `mutation ($events: [EventInput!]!) {
  publishEvents(events: $events) { results { event { id data } deliveryCount isDuplicate } } }`;
const event = (more = {}) => ({ type: "link.created", data: { id: 1 }, ...more });
const countEvents = async (api) =>
  (await api.query('{ events(filter: { type: "link.created" }) { totalCount } }')).events.totalCount;
const read = async (api, id, fields) => (await api.query(`{ event(id: "${id}") { ${fields} } }`)).event;

test("a batch is all or nothing, and its error names the bad event", async () => {
  const { api } = await startHookline();
  await api.publish({ idempotencyKey: "taken" });
  for (const [bad, code, field] of [
    [{ type: "not a type" }, "BAD_USER_INPUT", "type"],
    [{ type: "link..created" }, "BAD_USER_INPUT", "type"],
    [{ type: "endpoint.failing" }, "BAD_USER_INPUT", "type"],
    [{ type: "audit.endpoint.created" }, "BAD_USER_INPUT", "type"],
    [{ data: [1] }, "BAD_USER_INPUT", "data"],
    [{ data: '{"id":1}' }, "BAD_USER_INPUT", "data"],
    [{ subject: "a\0b" }, "BAD_USER_INPUT", "subject"],
    [{ idempotencyKey: "a\0b" }, "BAD_USER_INPUT", "idempotencyKey"],
    [{ idempotencyKey: "" }, "BAD_USER_INPUT", "idempotencyKey"],
    [{ workspaceId: "ws_99" }, "NOT_FOUND", "workspaceId"],
    [{ workspaceId: "ext_none" }, "NOT_FOUND", "workspaceId"],
    [{ idempotencyKey: "taken", data: { id: 2 } }, "CONFLICT", "idempotencyKey"],
  ]) {
    const error = await api.error(batch, { events: [event(), event(), event(bad)] });
    expect(error).toMatchObject({
      code,
      field: `events.2.${field}`,
      message: expect.stringContaining("index 2"),
    });
  }
  expect(await countEvents(api)).toBe(1);

  const { publishEvents } = await api.query(batch, { events: [0, 1, 2].map((n) => event({ data: { n } })) });
  expect(publishEvents.results.map((result) => result.event.data.n)).toEqual([0, 1, 2]);
  expect((await api.query(batch, { events: [] })).publishEvents.results).toEqual([]);
});

test("a refused publish does no harm to those committed with it", async () => {
  const { api } = await startHookline();
  const faults = [{ idempotencyKey: "\0" }, { workspaceId: "99" }, { data: { nul: "\0" } }];
  const results = await Promise.all(
    Array.from({ length: 30 }, (_, n) => api.request(one, { input: event(faults[n % 3]) })),
  );
  expect(results.map((result) => result.errors === undefined)).toEqual(results.map((_, n) => n % 3 === 2));
  expect(await countEvents(api)).toBe(10);
});

test("secret keys are removed at any depth, however they are spelt", async () => {
  const hookline = await startHookline();
  const data = {
    Password: "s",
    tokens: 2,
    user: { "API-KEY": "s", list: [{ accessToken: { a: "s" }, id: 1 }] },
  };
  const published = await hookline.api.publish({ data });
  expect(await read(hookline.api, published.event.id, "data redactedFields")).toEqual({
    data: { tokens: 2, user: { list: [{ id: 1 }] } },
    redactedFields: ["Password", "user.API-KEY", "user.list.0.accessToken"],
  });

  const { api } = await hookline.restart({ env: { HOOKLINE_REDACT_FIELDS: "ssn, card_number" } });
  const next = await api.publish({ data: { SSN: 1, cardNumber: 2, password: 3 } });
  expect(await read(api, next.event.id, "data")).toEqual({ data: { password: 3 } });
});

test("an idempotency key makes one event, however it is repeated", async () => {
  const { api } = await startHookline();
  await api.createEndpoint({ url: (await startReceiver()).url });
  const results = await Promise.all(Array.from({ length: 20 }, () => api.publish({ idempotencyKey: "k" })));
  expect(new Set(results.map((result) => result.event.id)).size).toBe(1);
  expect(results.filter((result) => !result.isDuplicate)).toMatchObject([{ deliveryCount: 1 }]);
  expect(await api.countDeliveries()).toBe(1);

  const twice = [event({ idempotencyKey: "b" }), event({ idempotencyKey: "b" })];
  const [first, second] = (await api.query(batch, { events: twice })).publishEvents.results;
  expect(second).toEqual({ event: first.event, deliveryCount: 0, isDuplicate: true });

  expect(await api.publish({ idempotencyKey: "k", data: { id: 1, token: "x" } })).toMatchObject({
    isDuplicate: true,
  });
  for (const change of [{ type: "link.updated" }, { data: { id: 2 } }])
    expect((await api.error(one, { input: event({ idempotencyKey: "k", ...change }) })).code).toBe(
      "CONFLICT",
    );
  const workspaceId = await api.createWorkspace();
  expect(await api.publish({ idempotencyKey: "k", workspaceId })).toMatchObject({ isDuplicate: false });
});

test("an event goes to each active endpoint of its workspace that matches", async () => {
  const { api } = await startHookline();
  const { url } = await startReceiver();
  for (const [description, input] of Object.entries({
    exact: { events: ["link.created"] },
    prefix: { events: ["link.*", "link.created"] },
    all: {},
    siem: { kind: "SIEM" },
    paused: { isActive: false },
    elsewhere: { workspaceId: await api.createWorkspace() },
  }))
    await api.createEndpoint({ url, description, ...input });

  for (const [type, expected] of Object.entries({
    " link.created\n": ["all", "exact", "prefix", "siem"],
    "link.a.b": ["all", "prefix", "siem"],
    "linked.created": ["all", "siem"],
    link: ["all", "siem"],
    "audit.user.login": ["siem"],
  })) {
    const { event, deliveryCount } = await api.publish({ type });
    const { deliveries } = await read(api, event.id, "deliveries { nodes { endpoint { description } } }");
    expect(deliveries.nodes.map((node) => node.endpoint.description).sort(), type).toEqual(expected);
    expect(deliveryCount).toBe(expected.length);
  }
});

test("the catalogue is filled once, and keeps the names that endpoints use", async () => {
  const hookline = await startHookline();
  const { api } = hookline;
  const list = async (api) => (await api.query("{ eventTypes { name isCommon example } }")).eventTypes;
  const initial = await list(api);
  expect([initial.length, initial.filter((type) => type.isCommon).length]).toEqual([14, 8]);
  expect(initial.filter((type) => type.example === null)).toEqual([]);

  const url = "https://example.com/hook";
  await expect(api.createEndpoint({ url, events: ["link.craeted"] })).rejects.toThrow(
    /link\.created.*defineEventType/,
  );
  const define = (input) =>
    api.query(`mutation { defineEventType(input: ${input}) { eventType { description example } } }`);
  await define('{ name: "order.paid", description: "Paid", example: { total: 1 } }');
  expect((await define('{ name: "order.paid", example: null }')).defineEventType.eventType).toEqual({
    description: "Paid",
    example: null,
  });

  await api.createEndpoint({ url, events: ["order.paid"] });
  const remove = (name) => `mutation { deleteEventType(name: "${name}") { deletedName } }`;
  expect((await api.error(remove("order.paid"))).code).toBe("CONFLICT");
  expect((await api.error(remove("order.unknown"))).code).toBe("NOT_FOUND");
  await api.query(remove("click.created"));
  const names = (await list((await hookline.restart()).api)).map((type) => type.name);
  expect(names).toContain("order.paid");
  expect(names).not.toContain("click.created");
});

test("each change to an endpoint, secret or key is audited under the acting key", async () => {
  const { api } = await startHookline();
  const admin = await api.createKey("ADMIN");
  const siem = await startReceiver();
  await api.createEndpoint({ kind: "SIEM", url: siem.url });
  const { id } = await admin.createEndpoint({ url: (await startReceiver(() => 500)).url });
  await api.publish();
  const delivery = await api.awaitDelivery({ attemptCount: 1 }, { endpointId: id });
  const viewer = await admin.createKey("VIEWER");
  await expect(admin.updateEndpoint(id, { timeoutSeconds: 0 })).rejects.toThrow();
  await admin.query(`mutation {
    updateEndpoint(id: "${id}", input: { isActive: false }) { __typename }
    rotateEndpointSecret(id: "${id}") { __typename }
    cancelDelivery(id: "${delivery.id}") { __typename }
    retryDelivery(id: "${delivery.id}") { __typename }
    revokeApiKey(id: "${viewer.keyId}") { __typename }
    deleteEndpoint(id: "${id}") { __typename }
  }`);

  const { events } = await api.query("{ events { nodes { type body } } }");
  const byAdmin = events.nodes
    .filter(({ body }) => body.includes(`"${admin.keyId}"`))
    .reverse()
    .slice(1);
  expect(byAdmin.map(({ type }) => type)).toEqual([
    "audit.endpoint.created",
    "audit.api_key.created",
    "audit.endpoint.updated",
    "audit.endpoint.secret_rotated",
    "audit.delivery.retried",
    "audit.api_key.revoked",
    "audit.endpoint.deleted",
  ]);
  const received = () => siem.requests.map(({ body }) => String(body));
  await expect
    .poll(received, { timeout: 20_000 })
    .toEqual(expect.arrayContaining(byAdmin.map(({ body }) => body)));
});
