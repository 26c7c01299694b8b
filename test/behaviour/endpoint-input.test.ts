import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

const url = "https://example.com/hook";
const settings = `description isActive events headerNames filters { path operator value } sampleRate retryDelaysSeconds
  timeoutSeconds maxConcurrency maxPerSecond ordered`;
const read = async (api, id, fields) => (await api.query(`{ endpoint(id: "${id}") { ${fields} } }`)).endpoint;
const header = (name, value = "v") => ({ headers: [{ name, value }] });
const filter = (path, operator, value?) => ({ filters: [{ path, operator, value }] });

test("bad settings are refused by field, on creation and in an update alike", async () => {
  const { api } = await startHookline();
  const { id } = await api.createEndpoint({ url });
  const before = await read(api, id, `url ${settings}`);
  for (const [input, field] of [
    ...[null, "", "example.com/hook", "ftp://example.com", `${url}\0x`].map((url) => [{ url }, "url"]),
    [{ events: [] }, "events"],
    [{ events: null }, "events"],
    ...["link.*.created", "link*", "audit.*", "no.such", ""].map((name) => [
      { events: ["*", name] },
      "events.1",
    ]),
    [{ description: "a\0b" }, "description"],
    [{ description: "\ud800" }, "description"],
    ...[
      "Host",
      "content-length",
      "X-Webhook-Signature",
      "X-Elido-Signature",
      "Connection",
      "A B",
      "A:",
      "",
    ].map((name) => [header(name), "headers.0.name"]),
    ...["a\r\nb: c", "a\0", null].map((value) => [header("X-Key", value), "headers.0.value"]),
    [
      {
        headers: [
          { name: "A", value: "1" },
          { name: "a", value: "2" },
        ],
      },
      "headers.1.name",
    ],
    [{ url: "https://u:p@example.com", ...header("Authorization") }, "headers"],
    [filter("a..b", "EXISTS"), "filters.0.path"],
    [filter("a", "IN", 1), "filters.0.value"],
    [filter("a", "EQUALS"), "filters.0.value"],
    [{ config: { chatId: "1" } }, "config.chatId"],
    [{ sampleRate: 1.1 }, "sampleRate"],
    [{ retryDelaysSeconds: [1, 0] }, "retryDelaysSeconds.1"],
    [{ timeoutSeconds: 0 }, "timeoutSeconds"],
    [{ maxConcurrency: 0 }, "maxConcurrency"],
    [{ maxPerSecond: 0 }, "maxPerSecond"],
  ]) {
    const expected = { code: "BAD_USER_INPUT", field: `input.${field}` };
    await expect(api.createEndpoint({ url, ...input }), JSON.stringify(input)).rejects.toMatchObject(
      expected,
    );
    await expect(api.updateEndpoint(id, input), JSON.stringify(input)).rejects.toMatchObject(expected);
  }
  expect(await read(api, id, `url ${settings}`)).toEqual(before);

  for (const input of [{ events: ["*"] }, filter("a", "EXISTS"), { sampleRate: 0.5 }])
    await expect(api.createEndpoint({ kind: "SIEM", url, ...input })).rejects.toThrow(/SIEM/);
  const owner = await api.createKey("OWNER");
  await expect(owner.createEndpoint({ url, secret: "old" })).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect((await api.query("{ endpoints { totalCount } }")).endpoints.totalCount).toBe(1);
});

test("an update keeps what is omitted, and null restores the default", async () => {
  const { api } = await startHookline();
  const defaults = await read(api, (await api.createEndpoint({ url })).id, settings);
  expect(defaults).toMatchObject({ retryDelaysSeconds: [300, 900], timeoutSeconds: 10, maxConcurrency: 64 });
  const chosen = {
    description: "Orders",
    isActive: false,
    ...filter("a", "IN", [1]),
    sampleRate: 0,
    retryDelaysSeconds: [],
    timeoutSeconds: 3,
    maxConcurrency: 2,
    maxPerSecond: 5,
    ordered: true,
  };
  const { id } = await api.createEndpoint({ url, ...chosen });
  let expected = { ...defaults, ...chosen };
  expect(await api.updateEndpoint(id, {}, settings)).toEqual(expected);
  for (const field in chosen) {
    expected = { ...expected, [field]: defaults[field] };
    expect(await api.updateEndpoint(id, { [field]: null }, settings)).toEqual(expected);
  }

  await Promise.all(
    Object.entries(chosen).map(([field, value]) => api.updateEndpoint(id, { [field]: value })),
  );
  expect(await read(api, id, settings), "updates made at once all hold").toMatchObject(chosen);
});

test("stored credentials are kept for their origin, and never follow the URL to another", async () => {
  const { api } = await startHookline();
  const [first, second] = [await startReceiver(), await startReceiver()];
  const { id } = await api.createEndpoint({
    url: first.url.replace("//", "//user:pass@"),
    ...header("X-Key", "k1"),
  });
  const masked = (await read(api, id, "url")).url;
  expect(masked).toBe(first.url.replace("//", "//***@"));

  await api.updateEndpoint(id, { url: masked, headers: [{ name: "x-key" }] });
  await api.updateEndpoint(id, { url: `${masked}2` });
  await api.publish();
  expect((await first.received(1))[0]).toMatchObject({
    url: "/hook2",
    headers: { authorization: `Basic ${btoa("user:pass")}`, "x-key": "k1" },
  });

  for (const [input, field] of [
    [{ url: second.url }, "headers"],
    [{ url: second.url, headers: [{ name: "X-Key" }] }, "headers.0.value"],
    [{ url: second.url.replace("//", "//***@"), headers: null }, "url"],
  ])
    await expect(api.updateEndpoint(id, input)).rejects.toMatchObject({ field: `input.${field}` });
  await api.updateEndpoint(id, { url: second.url, ...header("X-Key", "k2") });
  await api.publish();
  const [{ headers }] = await second.received(1);
  expect([headers.authorization, headers["x-key"]]).toEqual([undefined, "k2"]);
});

test("input works as people type it", async () => {
  const { api } = await startHookline();
  const { id } = await api.createEndpoint({
    url: " HTTPS://Bücher.Example.COM/Hook\n",
    events: [" link.created\n", "link.created", "member.* "],
    ...header(" X-Key ", " v "),
  });
  expect(await read(api, ` ${id.slice(3)} `, "url events headerNames")).toEqual({
    url: "https://xn--bcher-kva.example.com/Hook",
    events: ["link.created", "member.*"],
    headerNames: ["X-Key"],
  });

  const query = `query ($t: DateTime!) { deliveryStats(since: $t, until: $t) { total { start } } }`;
  for (const t of [
    "2027-03-01T09:15:00+01:00",
    "2027-03-01 08:15z",
    "2027-03-01T02:45:00.000123-0530",
    " 2027-03-01 10:15:00 +02",
  ])
    expect((await api.query(query, { t })).deliveryStats.total.start).toBe("2027-03-01T08:15:00.000Z");
  for (const t of ["2027-03-01", "2027-03-01T08:15:00", "2027-02-30T08:15:00Z", 1803888900, {}])
    expect(await api.error(query, { t })).toMatchObject({
      field: "t",
      message: expect.stringContaining("an offset"),
    });
});
