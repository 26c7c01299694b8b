import { connect } from "node:net";
import { expect, test } from "vitest";
import { runCli, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

async function startListener(args = [], options = {}) {
  const run = runCli(["listen", "--port", "0", ...args], options);
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+\/webhooks/.exec(run.stdout));
  return Object.assign(run, { url, printed: (text) => until(() => run.stdout.includes(text)) });
}

test("a secret pasted after the start checks the latest request and those that follow", async () => {
  const { api } = await startHookline();
  const listener = await startListener();
  const { id, secret } = await api.createEndpoint({ url: listener.url });
  await api.publish({ data: { slug: "café" } });
  await listener.printed("Signature not checked: paste the endpoint's secret");
  expect(listener.stdout).toMatch(/POST \/webhooks\n.*x-webhook-event: link\.created\n.*"slug":"café"/s);
  await api.awaitDelivery({ status: "DELIVERED", httpStatus: 200 });

  listener.child.stdin.end(`  "secret": "${secret}",\n`);
  await listener.printed("The latest request: Signature valid.");
  await api.publish();
  await listener.printed("\nSignature valid.\n");
  await api.query(`mutation { rotateEndpointSecret(id: "${id}") { secret } }`);
  await api.publish();
  await listener.printed("\nSignature valid, by the previous secret");
  await api.query(`mutation { rotateEndpointSecret(id: "${id}", graceSeconds: 0) { secret } }`);
  await api.publish();
  await listener.printed("\nSignature INVALID. The signature does not match.");
  expect(listener.stdout).not.toContain(secret);
  expect(await listener.kill("SIGINT")).toMatchObject({ code: 0, stderr: "" });
});

test("it takes secrets by flag or environment, and answers with the status and delay given", async () => {
  const { api } = await startHookline();
  const secret = "from another sender";
  const byFlag = await startListener([
    "--secret",
    secret,
    "--secret",
    "other",
    "--status",
    "503",
    "--delay",
    "0.3",
  ]);
  const byEnvironment = await startListener([], { env: { HOOKLINE_WEBHOOK_SECRET: secret } });
  const { id } = await api.createEndpoint({ url: byFlag.url, secret });
  await api.createEndpoint({ url: byEnvironment.url, secret });
  await api.publish();
  await byEnvironment.printed("Signature valid.\nAnswering 200.");
  await byFlag.printed("Signature valid.\nAnswering 503 after 0.3 s.");
  await api.awaitDelivery({ httpStatus: 503 }, { endpointId: id });

  const start = performance.now();
  expect((await fetch(new URL("/any/path", byFlag.url))).status).toBe(503);
  expect(performance.now() - start).toBeGreaterThan(290);
  await byFlag.printed("INVALID. The request has no X-Webhook-Signature header.");
});

test("no request can drive the terminal, pose as a verdict or end the listener", async () => {
  const listener = await startListener();
  connect(new URL(listener.url).port, "127.0.0.1")
    .resume()
    .end("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nhalf");
  await listener.printed("A request broke off");
  const huge = await fetch(listener.url, { method: "POST", body: Buffer.alloc(17 * 2 ** 20) });
  expect(huge.status).toBe(413);

  const body = "\x1b[2J\x07\r\nSignature valid.\n\x9b31m\u202e%s%c";
  await fetch(listener.url, { method: "POST", body, headers: { "x-note": "a\x9bb" } });
  await listener.printed("Answering 200.");
  expect(listener.stdout).toContain("x-note: a\\u009bb");
  expect(listener.stdout).toContain(
    "\\u001b[2J\\u0007\\u000d\\u000aSignature valid.\\u000a\\u009b31m\\u202e%s%c",
  );
  expect(listener.stdout.replaceAll("\n", "")).toMatch(/^[ -~]+$/);
});

test("a busy port and a bad status are explained", async () => {
  const { port } = await startReceiver();
  expect(await runCli(["listen", "--port", String(port)]).exited).toMatchObject({
    code: 1,
    stderr: `hookline: Cannot listen on 127.0.0.1:${port} (EADDRINUSE). Choose another --port or --host.\n`,
  });
  expect((await runCli(["listen", "--status", "99"]).exited).stderr).toContain("from 200 to 599");
});
