import { expect, test } from "vitest";
import { limits } from "../../dist/core/limits.js";
import { spawnHookline } from "../support/hookline.ts";
import { bodyOf, openSocket, repeat, transports } from "../support/raw-api.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const startCapped = () => spawnHookline({ env: { NODE_OPTIONS: "--max-old-space-size=256" } });
const x = (length) => "x".repeat(length);
const list = (count, itemOf) => Array.from({ length: count }, (_, n) => itemOf(n));
const publish = (input) =>
  bodyOf("mutation ($i: EventInput!) { publishEvent(input: $i) { isDuplicate } }", {
    i: { type: "a", data: {}, ...input },
  });
const withRaw = (body, text) => body.replace('"RAW"', () => text);
const unused = (text) => withRaw(bodyOf("{ __typename }", { v: "RAW" }), text);
const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

/** A case is its caller, a request of a given size, sizes just within and past the limit, and how the error names it. */
async function tryLimits(cases) {
  for (const [caller, requestOf, [within, ...past], named] of cases) {
    for (const [transport, send] of Object.entries(transports)) {
      const label = `${named} over ${transport}`;
      expect(JSON.parse(await send(caller, requestOf(within))).errors, label).toBeUndefined();
      for (const size of past) {
        const { errors, closeCode } = JSON.parse(await send(caller, requestOf(size)));
        // The WebSocket protocol has its own way to refuse a message that is too large to read.
        if (closeCode) expect([closeCode, size > limits.requestBytes], label).toEqual([1009, true]);
        else {
          expect(errors?.[0].message, label).toMatch(named);
          expect(errors[0].extensions.code, label).toMatch(/LIMIT_EXCEEDED|BAD_USER_INPUT/);
        }
      }
    }
  }
}
const around = (limit, farAbove) => [limit, limit + 1, farAbove];

test("limits on a request and on a query's shape", async () => {
  const { api } = await startCapped();
  const viewer = await api.createKey("VIEWER");
  const { publisherInput: large, otherInput: small } = limits;
  const padded = (size) => bodyOf("{ __typename }").padEnd(size);
  const values = (item) => (count) => unused(`[${Array(count).fill(item)}]`);
  const comments = (length) => bodyOf("{ __typename }".padEnd(length, "#\n"));
  const numbers = (tokens) =>
    bodyOf(
      `mutation { publishEvent(input: { type: "a", data: { a: [${"1 ".repeat(tokens)}] } }) { isDuplicate } }`,
    );
  const delays = (tokens) =>
    bodyOf(
      `mutation { __typename updateEndpoint(id: 1, input: { retryDelaysSeconds: [${"1 ".repeat(tokens)}] }) @skip(if: true) { __typename } }`,
    );
  const deep = (depth) =>
    bodyOf(`{ __type(name: "ID") { ${"ofType{".repeat(depth - 2)} name ${"}".repeat(depth)}`);
  const aliases = (field) => (count) => bodyOf(`{ ${repeat(count, (n) => `a${n}:${field}`)} }`);
  const fields = (count) =>
    bodyOf(
      `{ ${repeat(count / 20, (n) => `a${n}: viewer { ...F }`)} } fragment F on ApiKey { ${"id ".repeat(18)} }`,
    );
  const fragments = (count) =>
    bodyOf(
      `{ ${repeat(count - 1, (n) => `...F${n}`)} } ${repeat(count - 1, (n) => `fragment F${n} on Query { __typename }`)}`,
    );
  const reused = (uses) =>
    bodyOf(
      `mutation ($d: JSON!) { publishEvents(events: [${'{ type: "a", data: $d }'.repeat(uses)}]) { __typename } }`,
      { d: { a: x(1_000_000) } },
    );
  await tryLimits([
    [api, padded, [large.bytes - 100, large.bytes + 1, 3 * large.bytes], "16 MiB"],
    [viewer, padded, [small.bytes - 100, small.bytes + 1, 15 * small.bytes], "1 MiB"],
    [api, values("{}"), [large.jsonValues - 10, 5_000_000], "1,000,000 JSON values"],
    [api, values("1.0"), [large.jsonValues - 10, 4_000_000], "1,000,000 JSON values"],
    [viewer, values("1"), [small.jsonValues - 10, 500_000], "100,000 JSON values"],
    [
      viewer,
      (depth) => unused(nested(depth)),
      [limits.requestDepth - 3, limits.requestDepth, 100_000],
      "128 levels",
    ],
    [api, comments, around(large.queryLength, 2_700_000), "2,000,000 characters"],
    [viewer, comments, around(small.queryLength, 600_000), "100,000 characters"],
    [api, numbers, [large.tokens - 50, large.tokens, 900_000], "250,000 tokens"],
    [viewer, delays, [small.tokens - 50, small.tokens, 45_000], "20,000 tokens"],
    [viewer, deep, around(limits.queryDepth, 6000), "depth of at most 20"],
    [viewer, aliases("__typename"), around(limits.queryAliases, 5000), "100 aliases"],
    [viewer, aliases("__schema{types{name}}"), around(limits.schemaAliases, 100), "5 aliases"],
    [viewer, fields, [limits.queryFields, 1020, 2000], "1,000 fields"],
    [viewer, (count) => bodyOf(`{ ${"__typename ".repeat(count)} }`), [200, 1000], "repeat the same fields"],
    [viewer, fragments, around(limits.queryDefinitions, 1500), "200 operations and fragments"],
    [api, reused, [16, 17, 1000], "16 MiB, counted each time"],
  ]);
}, 180_000);

test("limits on events and endpoints", async () => {
  const { api } = await startCapped();
  const { url } = await startReceiver();
  const { id } = await api.createEndpoint({ url, isActive: false });
  const update = (inputOf) => (size) =>
    bodyOf(`mutation ($i: UpdateEndpointInput!) { updateEndpoint(id: "${id}", input: $i) { __typename } }`, {
      i: inputOf(size),
    });
  const batch = (count) =>
    bodyOf("mutation ($e: [EventInput!]!) { publishEvents(events: $e) { __typename } }", {
      e: list(count, () => ({ type: "a", data: {} })),
    });
  const rotate = (seconds) =>
    bodyOf(`mutation { rotateEndpointSecret(id: "${id}", graceSeconds: ${seconds}) { __typename } }`);
  const filter = (value) => ({ path: "a", operator: "EQUALS", value });
  await tryLimits(
    [
      [
        (bytes) => publish({ data: { a: "é".repeat(1000) + x(bytes - 2008) } }),
        limits.eventBytes,
        15_000_000,
        "1 MiB",
      ],
      [(depth) => withRaw(publish({ data: "RAW" }), nested(depth)), limits.eventDepth, 1_000_000, "64"],
      [batch, limits.batchEvents, 100_000, "1,000 events"],
      [(length) => publish({ type: x(length) }), limits.typeLength, 4e6, "128 characters"],
      [(length) => publish({ subject: x(length) }), limits.labelLength, 4e6, "255 characters"],
      [(length) => publish({ idempotencyKey: x(length) }), limits.labelLength, 4e6, "255 characters"],
      [update((length) => ({ description: x(length) })), limits.descriptionLength, 4e6, "2,000 characters"],
      [update((length) => ({ url: url.padEnd(length, "x") })), limits.urlLength, 4e6, "4,096 characters"],
      [
        update((count) => ({ events: list(count, (n) => `a${n}.*`) })),
        limits.patternsPerEndpoint,
        1e5,
        "500 items",
      ],
      [update((count) => ({ filters: list(count, filter) })), limits.filtersPerEndpoint, 1e4, "20 items"],
      [update((bytes) => ({ filters: [filter(x(bytes - 2))] })), limits.filterValueBytes, 4e6, "16 KiB"],
      [
        update((count) => ({ headers: list(count, (n) => ({ name: `a${n}`, value: "" })) })),
        limits.headersPerEndpoint,
        1e4,
        "20 items",
      ],
      [
        update((length) => ({ headers: [{ name: "a", value: x(length) }] })),
        limits.headerValueLength,
        4e6,
        "4,096 characters",
      ],
      [
        update((count) => ({ retryDelaysSeconds: list(count, () => 1) })),
        limits.retryDelays,
        1e5,
        "20 items",
      ],
      [update((delay) => ({ retryDelaysSeconds: [delay] })), limits.retryDelaySeconds, 2e9, "604,800"],
      ...Object.entries({
        timeoutSeconds: "to 30",
        maxConcurrency: "to 512",
        maxPerSecond: "to 100,000",
      }).map(([field, named]) => [update((value) => ({ [field]: value })), limits[field], 2e9, named]),
      [rotate, limits.graceSeconds, 2e9, "31,536,000"],
    ].map(([requestOf, limit, farAbove, named]) => [api, requestOf, around(limit, farAbove), named]),
  );
  // The executor looks for the nearest name to an unknown field, in memory that grows with its length.
  expect(await transports.HTTP(api, publish({ [x(16_000_000)]: 1 }))).toContain("BAD_USER_INPUT");

  const workspaceId = await api.createWorkspace();
  const create = `mutation ($i: CreateEndpointInput!) { ${repeat(91, (n) => `a${n}: createEndpoint(input: $i) { __typename }`)} }`;
  const results = await Promise.all(
    list(11, () => api.request(create, { i: { workspaceId, url, events: ["*"] } })),
  );
  expect(results.flatMap(({ errors = [] }) => errors)).toMatchObject([
    { message: expect.stringContaining("1,000 endpoints") },
  ]);
}, 180_000);

test("limits on what a query reads and returns", async () => {
  const { api } = await startCapped();
  const viewer = await api.createKey("VIEWER");
  await api.publishMany(250);
  for (let n = 0; n < 4; n++) await api.publishMany(10, () => ({ type: "large", data: { a: x(1_000_000) } }));
  const pages = (selection) => (count) => bodyOf(`{ ${repeat(count, (n) => `a${n}: ${selection}`)} }`);
  const stats = (minutes) =>
    bodyOf(
      `{ deliveryStats(since: "1970-01-01T00:00:00Z", until: "${new Date(minutes * 60_000).toISOString()}") { buckets { start delivered failed attempts latencyP50Ms latencyP95Ms } } }`,
    );
  const large = (count) =>
    bodyOf(`{ events(filter: { type: "large" }, first: ${count}) { nodes { data } } }`);
  const lookups = (count) =>
    bodyOf(`{ events(first: ${count - 2}) { nodes { deliveries { totalCount } } } }`);
  await tryLimits([
    [
      viewer,
      (first) => bodyOf(`{ events(first: ${first}) { nodes { id } } }`),
      around(limits.pageSize, 2e9),
      "to 250",
    ],
    [viewer, stats, around(limits.statsBuckets, 1e9), "10,080 intervals"],
    [viewer, pages("events(first: 250) { __typename }"), around(80, 100), "20,000 rows"],
    [
      viewer,
      pages("events(first: 250) { nodes { id type subject isTest createdAt idempotencyKey } }"),
      around(40, 79),
      "100,000 values",
    ],
    [viewer, lookups, around(limits.operation.lookups, 252), "200 pages and counts"],
    [viewer, large, around(33, 250), "32 MiB"],
  ]);
}, 180_000);

test("totalCount stops counting past its limit", async () => {
  const { api } = await startCapped();
  const count = async () => (await api.query("{ events { totalCount } }")).events.totalCount;
  await api.publishMany(limits.totalCount);
  expect(await count()).toBe(100_000);
  await api.publish();
  expect(await count()).toBeNull();
}, 180_000);

test("limits on subscriptions", async () => {
  const { api } = await startCapped();
  const query = "subscription { deliveryStatusChanged { status } }";
  const errorsOf = (peer, count) =>
    until(() => peer.texts.length >= count && peer.texts.map((text) => JSON.parse(text).payload[0].message));

  const many = await openSocket(await api.createKey("VIEWER"));
  for (let n = 0; n < 2500; n++) many.start(n, { query });
  expect(await errorsOf(many, 500)).toEqual(Array(500).fill(expect.stringContaining("2,000 subscriptions")));
  await api.subscribers(limits.subscriptionsPerKey);

  const varied = await openSocket(await api.createKey("VIEWER"));
  for (let n = 0; n < 21; n++) varied.start(n, { query: `${query} # ${n}`.padEnd(10_000) });
  expect(await errorsOf(varied, 1)).toEqual([expect.stringContaining("200,000 characters")]);
  await api.subscribers(limits.subscriptionsPerKey + 20);

  for (const send of Object.values(transports))
    expect(await send(api, bodyOf(query, { unused: x(limits.keptRequestBytes) }))).toContain("16 KiB");
  const greeting = api.as(x(limits.keptRequestBytes)).overWebSocket(query);
  expect(await until(() => greeting.closeCode)).toBe(4400);

  const workspaceId = await api.createWorkspace();
  await api.createEndpoint({ workspaceId, url: (await startReceiver()).url });
  const copies = (count) =>
    api.overWebSocket(
      `subscription { deliveryStatusChanged(workspaceId: "${workspaceId}") { delivery { event { ${repeat(count, (n) => `a${n}: data`)} } } } }`,
    );
  const [within, past] = [copies(4), copies(100)];
  const counting = (count) =>
    api.overWebSocket(
      `subscription { deliveryStatusChanged(workspaceId: "${workspaceId}") { delivery { event { deliveries { ${repeat(count, (n) => `a${n}: totalCount`)} } } } } }`,
    );
  const [few, tooMany] = [counting(limits.message.lookups - 1), counting(limits.message.lookups)];
  await api.subscribers(limits.subscriptionsPerKey + 24);
  await api.publish({ workspaceId, data: { a: x(1_000_000) } });
  expect((await within.received(1))[0].errors).toBeUndefined();
  expect((await past.received(1))[0].errors[0].message).toContain("4 MiB");
  expect((await few.received(1))[0].errors).toBeUndefined();
  expect((await tooMany.received(1))[0].errors[0].message).toContain("10 pages and counts");
}, 180_000);
