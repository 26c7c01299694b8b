import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli, spawnHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const blocks = [...readFileSync("README.md", "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms)];
const [createEndpoint, publish] = blocks
  .filter(([, , text]) => text.startsWith("curl"))
  .map(([, , text]) => text);
const [, , watcher] = blocks.find(([, language]) => language === "js");

test("the README's first webhook works as it is written", async () => {
  const server = await spawnHookline({
    env: { HOOKLINE_OPERATOR_KEY: undefined, HOOKLINE_ENCRYPTION_KEY: undefined },
  });
  const [key] = await until(() => /hl_\w+/.exec(server.stdout));
  const listener = runCli(["listen", "--port", "0"]);
  const [listenerHost] = await until(() => /127\.0\.0\.1:\d+/.exec(listener.stdout + listener.stderr));
  const run = (command, text) =>
    runCli(
      [text.replace("127.0.0.1:4000", new URL(server.url).host).replace("127.0.0.1:4100", listenerHost)],
      {
        command,
        cwd: process.cwd(),
        env: { HOOKLINE_API_KEY: key },
      },
    );

  const created = JSON.parse((await run(["sh", "-c"], createEndpoint).exited).stdout);
  const shownBefore = listener.stdout + listener.stderr;
  listener.child.stdin.write(`${created.data.createEndpoint.secret}\n`);
  await until(() => listener.stdout + listener.stderr !== shownBefore);
  const watching = run([process.execPath, "--input-type=module", "--eval"], watcher);
  await server.api.as(key).subscribers(1);

  expect((await run(["sh", "-c"], publish).exited).stdout).toContain('"deliveryCount":1');
  await until(() => listener.stdout.includes("Signature valid.") && watching.stdout.includes("DELIVERED"));
  expect(watching.stdout.match(/PENDING|DELIVERED/g)).toEqual(["PENDING", "DELIVERED"]);
});
