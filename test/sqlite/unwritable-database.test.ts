import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { spawnHookline, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const statusOf = async (url) => (await fetch(url)).status;
const deliveredIds = (receiver) =>
  receiver.requests.map((request) => request.json.data.n).sort((a, b) => a - b);

/** Gives null for an acknowledgement, or else the error's code. */
const tryPublish = (api, data) =>
  api.publish({ data }).then(
    () => null,
    (error) => error.code,
  );

function holdWriteLock({ path }) {
  const other = new Sqlite(path, { timeout: 10_000 }).exec("BEGIN IMMEDIATE");
  onTestFinished(() => other.close());
  return () => other.exec("ROLLBACK");
}

test("while another program holds the write lock for ten seconds, nothing is falsely acknowledged or lost", async () => {
  const { api, url, database } = await spawnHookline();
  const receiver = await startReceiver(() => {});
  await api.createEndpoint({ url: receiver.url });
  await api.publish({ data: { n: 0 } });
  const [inFlight] = await receiver.received(1);

  const release = holdWriteLock(database);
  inFlight.response.end();
  receiver.respond = () => 200;
  // SQLite waits for its lock in real time, which no injected clock can shorten.
  for (const end = Date.now() + 10_000; Date.now() < end; )
    expect(await tryPublish(api, { n: -1 })).toBe("UNAVAILABLE");
  expect([await statusOf(`${url}/healthz`), await statusOf(`${url}/readyz`)]).toEqual([200, 503]);
  expect(await api.countDeliveries()).toBe(1);
  release();

  expect(await tryPublish(api, { n: 1 })).toBeNull();
  await until(async () => (await api.countDeliveries({ statuses: ["DELIVERED"] })) === 2);
  expect(deliveredIds(receiver)).toEqual([0, 1]);
  expect(await statusOf(`${url}/readyz`)).toBe(200);
});

const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

test.runIf(hasPrlimit)(
  "when the files cannot grow, publishes are UNAVAILABLE, and all resumes once they can",
  async () => {
    const server = await spawnHookline();
    const { api, child, database } = server;
    const limitFileSize = (bytes) =>
      execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:unlimited`]);
    const receiver = await startReceiver();
    await api.createEndpoint({ url: receiver.url });

    limitFileSize(2_000_000);
    const acknowledged = [];
    const refusals = [];
    for (let n = 0; n < 400 && refusals.length < 20; n++) {
      const code = await tryPublish(api, { n, padding: "x".repeat(30_000) });
      if (code) refusals.push(code);
      else acknowledged.push(n);
    }
    expect(refusals).toEqual(Array(20).fill("UNAVAILABLE"));
    expect(acknowledged.length).toBeGreaterThan(5);

    limitFileSize("unlimited");
    expect(await tryPublish(api, { n: 1000 })).toBeNull();
    acknowledged.push(1000);
    await until(async () => (await api.countDeliveries({ statuses: ["DELIVERED"] })) === acknowledged.length);
    expect(deliveredIds(receiver)).toEqual(acknowledged);

    await server.kill();
    expect(await database.sql("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
    expect(await (await startHookline({ database })).api.countDeliveries()).toBe(acknowledged.length);
  },
);

test("publishing faster than it can store gets back-pressure, under a memory cap", async () => {
  const { api, database, child } = await spawnHookline({ env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  const body = JSON.stringify({
    query: "mutation ($input: EventInput!) { publishEvent(input: $input) { deliveryCount } }",
    variables: { input: { type: "link.created", data: { padding: "x".repeat(1_000_000) } } },
  });
  const release = holdWriteLock(database);
  const send = async () => (await (await api.post(body)).json()).errors?.[0] ?? null;
  const outcomes = Promise.all(Array.from({ length: 500 }, send));
  await Promise.race([outcomes, delay(3000)]);
  release();

  const errors = (await outcomes).filter(Boolean);
  expect([...new Set(errors.map((error) => error.extensions.code))]).toEqual(["UNAVAILABLE"]);
  expect(errors.some((error) => error.message.includes("faster than"))).toBe(true);
  expect(await send()).toBeNull();
  const { events } = await api.query("{ events { totalCount } }");
  expect([events.totalCount, child.exitCode]).toEqual([500 - errors.length + 1, null]);
});
