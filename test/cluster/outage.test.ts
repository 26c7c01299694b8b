import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { isReady, privatePostgres, startCluster } from "../support/cluster.ts";
import { postgresDatabase } from "../support/database.ts";
import { runCli, spawnHookline, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const changes = "subscription { deliveryStatusChanged { status } }";
const publish = 'mutation { publishEvent(input: { type: "link.created", data: {} }) { deliveryCount } }';

test("while PostgreSQL is down publishes are UNAVAILABLE, and afterwards everything resumes unaided", async () => {
  const { server, database } = await privatePostgres();
  const { apis, nodes } = await startCluster(2, { database });
  const receiver = await startReceiver(() => {});
  await apis[0].createEndpoint({ url: receiver.url });
  const watcher = apis[1].overWebSocket(changes);
  await apis[1].subscribers(1);
  await apis[0].publish();
  const [inFlight] = await receiver.received(1);

  await server.shutDown("crash");
  inFlight.response.end();
  expect(await until(() => watcher.closeCode)).toBe(1013);
  expect(await apis[0].error(publish)).toMatchObject({ code: "UNAVAILABLE", status: 503 });
  expect(await apis[0].error("{ deliveries { totalCount } }")).toMatchObject({ code: "UNAVAILABLE" });
  expect((await fetch(`${nodes[0].url}/readyz`)).status).toBe(503);
  expect((await fetch(`${nodes[0].url}/healthz`)).status).toBe(200);

  await server.restart();
  receiver.respond = () => 200;
  for (const node of nodes) await until(() => isReady(node));
  await apis[0].awaitDelivery({ status: "DELIVERED" });
  const again = apis[1].overWebSocket(changes);
  await apis[1].subscribers(1);
  await apis[0].publish();
  await again.received(2);
  expect(receiver.requests).toHaveLength(2);
});

test("when its connections are dropped, a process forgets what it had cached", async () => {
  const { apis, database, nodes } = await startCluster(1);
  const viewer = await apis[0].createKey("VIEWER");
  const watcher = viewer.overWebSocket(changes);
  await apis[0].subscribers(1);
  // A revocation whose notification is lost.
  await database.sql(`UPDATE "ApiKey" SET "revokedAt" = 1 WHERE role = 'VIEWER'`);
  await database.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`);
  expect(await until(() => watcher.closeCode)).toBe(1013);
  await until(() => isReady(nodes[0]));
  expect((await viewer.error("{ viewer { id } }")).code).toBe("UNAUTHENTICATED");
});

/** Passes connections through to PostgreSQL, and can lose the answer to the commit of a publish. */
async function startLossyProxy(url) {
  const proxy = { losesNextPublish: false };
  const target = new URL(url);
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    let [hasPublish, isCommitting] = [false, false];
    client.on("data", (bytes) => {
      hasPublish ||= proxy.losesNextPublish && bytes.includes("link.created");
      isCommitting = hasPublish && bytes.includes("COMMIT");
      upstream.write(bytes);
    });
    upstream.on("data", (bytes) => {
      if (!isCommitting) return client.write(bytes);
      proxy.losesNextPublish = false;
      client.destroy();
    });
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ])
      one.on("error", () => {}).on("close", () => other.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return Object.assign(proxy, {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${server.address().port}` }).href,
  });
}

test("a commit whose answer is lost is UNAVAILABLE, is delivered once, and is a duplicate when repeated", async () => {
  const database = await postgresDatabase();
  const proxy = await startLossyProxy(database.url);
  const { api } = await startHookline({ database: proxy });
  const receiver = await startReceiver();
  await api.createEndpoint({ url: receiver.url });
  proxy.losesNextPublish = true;
  await expect(api.publish({ idempotencyKey: "once" })).rejects.toMatchObject({ code: "UNAVAILABLE" });
  await api.awaitDelivery({ status: "DELIVERED" });
  expect(await api.publish({ idempotencyKey: "once" })).toMatchObject({ isDuplicate: true });
  expect(receiver.requests).toHaveLength(1);
});

test("with PostgreSQL and the process in different zones, retries fire on time and times read back right", async () => {
  const database = await postgresDatabase();
  await database.sql(`ALTER DATABASE ${database.name} SET timezone = 'Pacific/Auckland'`);
  const { api } = await spawnHookline({ database, env: { TZ: "America/Los_Angeles" } });
  const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200));
  await api.createEndpoint({ url: receiver.url, retryDelaysSeconds: [1] });
  const before = Date.now();
  await api.publish();
  const { createdAt, attempts, completedAt } = await api.awaitDelivery({ status: "DELIVERED" });
  const [first, second] = attempts.map((attempt) => Date.parse(attempt.startedAt));
  const times = [before, Date.parse(createdAt), first, second - 1000, Date.parse(completedAt), Date.now()];
  expect(times).toEqual(times.toSorted((a, b) => a - b));
});

test("a start without a server or without an encryption key says so, and shows no password", async () => {
  const { port, close } = await startReceiver();
  close();
  const env = { DATABASE_URL: `postgres://hookline:hunter2@127.0.0.1:${port}/hookline` };
  const withoutKey = await runCli(["serve"], { env }).exited;
  expect(withoutKey).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("HOOKLINE_ENCRYPTION_KEY is required"),
  });
  const withoutServer = await runCli(["serve"], {
    env: { ...env, HOOKLINE_ENCRYPTION_KEY: btoa("k".repeat(32)) },
  }).exited;
  expect(withoutServer.code).toBe(1);
  expect(withoutServer.stderr).toMatch(
    /^hookline: Cannot use the database postgres:\/\/127.0.0.1:\d+\/hookline: .*ECONNREFUSED.*\n$/,
  );
  expect(withoutServer.stdout + withoutServer.stderr).not.toContain("hunter2");
});

test("a database that could not store every character is refused at the start", async () => {
  const admin = await postgresDatabase();
  const name = `${admin.name}_latin`;
  await admin.sql(`CREATE DATABASE ${name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0`);
  onTestFinished(() => admin.sql(`DROP DATABASE ${name} WITH (FORCE)`));
  const database = { url: admin.url.replace(admin.name, name) };
  await expect(startHookline({ database })).rejects.toThrow("Its encoding is LATIN1, not UTF8.");
});
