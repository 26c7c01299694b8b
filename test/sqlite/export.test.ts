import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { day, TestClock } from "../support/clock.ts";
import { operatorKey, runCli, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const startExport = (url, ...args) =>
  runCli(["export", ...args], { env: { HOOKLINE_URL: url, HOOKLINE_API_KEY: operatorKey } });

async function rowsOf(url, ...args) {
  const { code, stdout, stderr } = await startExport(url, ...args).exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining("Exported") });
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

test("events come out whole, newest first, under each filter", async () => {
  const { api, url, clock } = await startHookline({ clock: new TestClock(Date.now() - 3 * day) });
  await api.publishMany(700, (n) => ({ subject: `link:${n % 100}`, idempotencyKey: `key-${n}` }));
  clock.advance(3 * day);
  const data =
    '{"big":9007199254740993,"fine":0.1000000000000000055,"vast":1e400,"__proto__":{"a":"\\u0000\\ud800🎉"}}';
  await api.post(
    `{"query":"mutation ($data: JSON!) { publishEvent(input: {type: \\"exact\\", data: $data}) { isDuplicate } }","variables":{"data":${data}}}`,
  );
  const workspaceId = await api.createWorkspace();
  await api.publish({ workspaceId, type: "elsewhere" });

  const numbers = async (...args) => (await rowsOf(url, "events", ...args)).map((row) => row.data.n);
  const all = Array.from({ length: 700 }, (_, index) => 699 - index);
  expect(await numbers("--type", "link.created")).toEqual(all);
  expect(await numbers("--until", clock.iso(-day).slice(0, 10))).toEqual(all);
  expect(await numbers("--subject", "link:7")).toEqual(all.filter((n) => n % 100 === 7));
  expect(await numbers("--idempotency-key", "key-5")).toEqual([5]);
  expect(await rowsOf(url, "events", "--workspace", workspaceId)).toMatchObject([{ type: "elsewhere" }]);

  const recent = await startExport(`${url.replace("http://", "")}/graphql/`, "events", "--since", "1d")
    .exited;
  expect(recent.stderr).toContain("Exported events: 1 row.");
  expect(recent.stdout).toContain(`"data":${data}}\n`);
  const csv = await startExport(url, "events", "--type", "exact", "--format", "csv").exited;
  expect(csv.stdout).toContain(`,"${data.replaceAll('"', '""')}"\r\n`);
});

test("deliveries come out under each filter", async () => {
  const { api, url } = await startHookline();
  const receiver = await startReceiver(({ url }) => (url === "/good" ? 200 : 500));
  const good = await api.createEndpoint({ url: `${receiver.origin}/good` });
  const bad = await api.createEndpoint({ url: `${receiver.origin}/bad`, events: ["link.updated"] });
  await api.publishMany(30, (n) => ({ type: n < 10 ? "link.updated" : "link.created", subject: "link:1" }));
  await until(async () => (await api.deliveries()).every(({ attemptCount }) => attemptCount === 1));

  expect(await rowsOf(url, "deliveries", "--status", "pending, Delivered")).toHaveLength(40);
  expect(await rowsOf(url, "deliveries", "--endpoint", good.id, "--type", "link.created")).toHaveLength(20);
  const pending = await rowsOf(url, "deliveries", "--status", "pending");
  const [newest] = await api.deliveries({ endpointId: bad.id });
  const { endpoint, event, attempts: _, attemptsLeft: __, ...own } = newest;
  expect(pending).toHaveLength(10);
  expect(pending[0]).toEqual({
    ...own,
    endpointId: endpoint.id,
    endpointUrl: `${receiver.origin}/bad`,
    eventId: event.id,
    eventType: "link.updated",
    eventSubject: "link:1",
  });
  const none = await startExport(url, "deliveries", "--status", "failed", "--format", "csv").exited;
  expect(none.stdout).toMatch(/^\ufeffid,createdAt,status,endpointId,[\w,]+\r\n$/);
});

test("CSV cells stay text in a spreadsheet", async () => {
  const { api, url } = await startHookline();
  const cells = {
    "=1+1": "'=1+1",
    " =A1": "' =A1",
    "+SUM(A1)": "'+SUM(A1)",
    "-A1": "'-A1",
    "@A1": "'@A1",
    "12345678901234567890": "'12345678901234567890",
    "007": "'007",
    "12e3": "'12e3",
    "3/1": "'3/1",
    TRUE: "'TRUE",
    'a,"b"': '"a,""b"""',
    "a\nb": '"a\nb"',
    "a;b": '"a;b"',
    "link:1 é": "link:1 é",
  };
  const keys = Object.keys(cells);
  await api.publishMany(keys.length, (n) => ({ idempotencyKey: keys[n] }));
  const { stdout } = await startExport(url, "events", "--format", "csv").exited;
  const found = [...stdout.matchAll(/evt_\d+,[\d:.TZ-]+,link\.created,,(.*?),false,\[\],/gs)];
  expect(found.map(([, cell]) => cell).reverse()).toEqual(Object.values(cells));
});

test("large events pass the response limit, wait for a slow reader, and stop for a closed pipe", async () => {
  const { api, url } = await startHookline();
  const text = "x".repeat(2 ** 20 - 100);
  for (let n = 0; n < 40; n++) await api.publish({ data: { n, text } });
  // Small ones first, so that the page has grown when it meets the large ones.
  await api.publishMany(45);
  const rows = await rowsOf(url, "events");
  expect(rows).toHaveLength(85);
  expect(rows.filter(({ data }) => data.text === text).map(({ data }) => data.n)).toEqual(
    Array.from({ length: 40 }, (_, index) => 39 - index),
  );

  let fetchedBytes = 0;
  const proxy = await startReceiver(async ({ body }, response) => {
    const answer = await (await api.post(body)).text();
    fetchedBytes += answer.length;
    response.writeHead(200, { "content-type": "application/json" }).end(answer);
  });
  const run = startExport(proxy.origin, "events");
  run.child.stdout.pause();
  await until(() => fetchedBytes > 2 ** 20);
  await sleep(1500);
  expect(fetchedBytes).toBeLessThan(16 * 2 ** 20);
  run.child.stdout.destroy();
  const { code, stderr } = await run.exited;
  expect({ code, stderr: stderr.replace(/^events: \d+ of 85\n/gm, "") }).toEqual({ code: 0, stderr: "" });
});

test("failures are explained, and never look like a complete export", async () => {
  const { api, url } = await startHookline();
  await api.publishMany(20);
  const other = await startReceiver(() => 404);
  const breaking = await startReceiver(async ({ body }, response) => {
    if (breaking.requests.length > 1) return 502;
    response.writeHead(200, { "content-type": "application/json" }).end(await (await api.post(body)).text());
  });
  const hangingUp = await startReceiver((_, response) => void response.destroy());
  const cases = [
    [["events", "--key", ""], "in HOOKLINE_API_KEY or with --key"],
    [["events", "--key", (await api.createKey("PUBLISHER")).token], "workspace.view"],
    [["events", "--since", "yesterday"], "2027-03-01T08:15:42Z"],
    [["deliveries", "--status", "lost"], "PENDING, DELIVERED, FAILED"],
    [["events", "--url", "ftp://127.0.0.1"], "Hookline's address"],
    [["events", "--url", other.origin], "HTTP 404"],
    [["events", "--url", hangingUp.origin], "Cannot reach Hookline"],
    [["events", "--url", breaking.origin], "incomplete: it stopped after 8 rows"],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await startExport(url, ...args).exited;
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/Exported|\n +at /);
  }
});
