import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createDatabase, temporaryFolder } from "../support/database.ts";
import { operatorKey, runCli, spawnHookline, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const roleOf = async (api) => (await api.query("{ viewer { role workspace { id } } }")).viewer;
const operator = { role: "OPERATOR", workspace: { id: "ws_0" } };

test("the first start prints an operator key once, and SIGTERM lets an attempt in flight finish", async () => {
  const env = { HOOKLINE_OPERATOR_KEY: undefined };
  const first = await spawnHookline({ env });
  const [token] = await until(() => /hl_[0-9a-f]{64}/.exec(first.stdout));
  const api = first.api.as(token);
  expect(await roleOf(api)).toEqual(operator);
  for (const path of ["healthz", "readyz"]) expect((await fetch(`${first.url}/${path}`)).status).toBe(200);

  const receiver = await startReceiver(() => {});
  await api.createEndpoint({ url: receiver.url, timeoutSeconds: 30 });
  await api.publish();
  const [request] = await receiver.received(1);
  const exited = first.kill("SIGTERM");
  await until(() => first.stdout.includes("Stopping"));
  request.response.end();
  expect(await exited).toMatchObject({ code: 0, stderr: "" });

  const second = await spawnHookline({ env, database: first.database });
  expect(await second.api.as(token).deliveries()).toMatchObject([{ status: "DELIVERED", attemptCount: 1 }]);
  expect(second.stdout).not.toContain("hl_");
  expect(JSON.parse(second.stdout.split("\n")[0])).toMatchObject({ level: "info" });
});

test("HOOKLINE_OPERATOR_KEY is valid for just as long as it is set", async () => {
  const first = await startHookline();
  expect(await roleOf(first.api)).toEqual(operator);
  const changed = await first.restart({ env: { HOOKLINE_OPERATOR_KEY: "k".repeat(32) } });
  expect(await roleOf(changed.api.as("k".repeat(32)))).toEqual(operator);
  await expect(roleOf(changed.api)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  const unset = await changed.restart({ env: { HOOKLINE_OPERATOR_KEY: undefined } });
  for (const token of ["k".repeat(32), "environment"])
    await expect(roleOf(unset.api.as(token))).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
});

test("a bad setting is named, with what it takes and without its value", async () => {
  const database = await createDatabase();
  for (const [name, value] of Object.entries({
    DATABASE_URL: "mysql://u:hidden@127.0.0.1/db",
    HOOKLINE_LISTEN_URL: "hidden",
    HOST: "hidden host",
    PORT: "65536",
    HOOKLINE_OPERATOR_KEY: "hidden",
    HOOKLINE_ENCRYPTION_KEY: btoa("hidden"),
    HOOKLINE_ALLOW_NETWORKS: "127.0.0.0/33",
    HOOKLINE_CORS_ORIGINS: "hidden.example.com",
    HOOKLINE_BRAND: "hidden brand",
    HOOKLINE_RETENTION_DAYS: "0",
    HOOKLINE_TELEGRAM_API_URL: "hidden",
    LOG_LEVEL: "hidden",
  })) {
    const { message } = await startHookline({ database, env: { [name]: value } }).catch((error) => error);
    expect(message).toMatch(new RegExp(`^${name} takes .+$`));
    expect(message).not.toContain(value.length > 1 ? value : "hidden");
  }
  expect(await runCli(["serve"], { env: { PORT: "http" } }).exited).toEqual({
    code: 1,
    stdout: "",
    stderr: "hookline: PORT takes a whole number from 0 to 65535.\n",
  });
});

test("settings come from .env, unless the environment has them", async () => {
  const cwd = temporaryFolder();
  writeFileSync(
    join(cwd, ".env"),
    `\ufeffHOOKLINE_OPERATOR_KEY="${operatorKey}"\r\n# A comment\r\nPORT=bad\r\n`,
  );
  const { api } = await spawnHookline({ cwd, env: { HOOKLINE_OPERATOR_KEY: undefined } });
  expect(await roleOf(api)).toEqual(operator);
});

test("a wrong encryption key, a port in use and a newer database each stop the start", async () => {
  const { api, database, stop } = await startHookline();
  const receiver = await startReceiver();
  await api.createEndpoint({ url: receiver.url });
  await stop();
  const start = (env) => startHookline({ database, env });
  const keys = await database.sql('SELECT * FROM "ApiKey"');
  await expect(
    start({ HOOKLINE_ENCRYPTION_KEY: btoa("k".repeat(32)), HOOKLINE_OPERATOR_KEY: undefined }),
  ).rejects.toThrow(/encryption key.*Nothing was changed/);
  await expect(start({ HOOKLINE_ENCRYPTION_KEY: undefined })).rejects.toThrow(/HOOKLINE_ENCRYPTION_KEY/);
  expect(await database.sql('SELECT * FROM "ApiKey"')).toEqual(keys);
  await expect(start({ PORT: String(receiver.port) })).rejects.toThrow(/EADDRINUSE.*PORT/);

  const again = await start({});
  await again.api.publish();
  await receiver.received(1);
  await again.stop();
  await database.sql(`INSERT INTO "Migration" ("name") VALUES ('9999-future.sql')`);
  await expect(start({})).rejects.toThrow(/newer release/);
});

test("`hookline keys create` makes a key that works while the server runs", async () => {
  const { api, database } = await startHookline();
  await api.createWorkspace({ id: "5", externalId: "acme" });
  const create = (...args) =>
    runCli(["keys", "create", ...args], { env: { DATABASE_URL: database.url } }).exited;
  expect(await roleOf(api.as((await create()).stdout.trim()))).toEqual(operator);
  const { stdout } = await create("--role", "viewer", "--workspace", "ext_acme");
  expect(await roleOf(api.as(stdout.trim()))).toEqual({ role: "VIEWER", workspace: { id: "ws_5" } });
  expect(await create("--role", "viewer", "--workspace", "6")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("no workspace ws_6"),
  });
});
