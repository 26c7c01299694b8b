import { readFileSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli, startHookline } from "../support/hookline.ts";

test("the encryption key is made once, in a file that only its owner can read", async () => {
  const first = await startHookline({ env: { HOOKLINE_ENCRYPTION_KEY: undefined } });
  const keyFile = `${first.database.path}.key`;
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  const key = readFileSync(keyFile, "utf8");
  const second = await first.restart();
  rmSync(keyFile);
  await expect(second.restart()).rejects.toThrow(`Restore ${keyFile}`);
  await second.restart({ env: { HOOKLINE_ENCRYPTION_KEY: key } });
});

test("a second server on one file is turned away, and the first goes on", async () => {
  const { api, database } = await startHookline();
  const { code, stderr } = await runCli(["serve"], { env: { DATABASE_URL: database.url, PORT: "0" } }).exited;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^hookline: Another .*\n$/)]);
  expect(await api.publish()).toMatchObject({ isDuplicate: false });
});
