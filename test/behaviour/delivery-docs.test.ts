import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { minute, TestClock } from "../support/clock.ts";
import { temporaryFolder } from "../support/database.ts";
import { listeningEndpoint, nextRequest, numberOf, retry, rotate } from "../support/delivery-actions.ts";
import { runCli, startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

function examples(page, language) {
  const text = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);
}

const python = spawnSync("python3", ["-c", "import sys; print(sys.executable)"], {
  encoding: "utf8",
}).stdout?.trim();
const receivers = [
  ["js", "receiver.mjs", process.execPath],
  ...(python ? [["python", "receiver.py", python]] : []),
];

test.each(receivers)(
  "the manual's %s receiver verifies, de-duplicates and follows a rotation",
  async (language, name, program) => {
    const { api, clock } = await startHookline({ clock: new TestClock(Date.now() - 6 * minute) });
    const { id, secret, receiver: recorder } = await listeningEndpoint(api, { retryDelaysSeconds: [] });

    const file = join(temporaryFolder(), name);
    writeFileSync(file, examples("receivers", language)[0]);
    const run = runCli([file], { command: [program], env: { WEBHOOK_SECRET: secret, PORT: "0" } });
    const [, port] = await until(() => /Listening on port (\d+)/.exec(run.stdout));
    const url = `http://127.0.0.1:${port}/`;
    await api.updateEndpoint(id, { url });
    async function send() {
      await api.publish({ data: { title: "café 👩‍👩‍👧" } });
      return api.awaitDelivery({ attemptCount: 1 });
    }

    expect((await send()).httpStatus).toBe(401);
    clock.advance(6 * minute);
    const first = await send();
    expect(first.httpStatus).toBe(204);
    await retry(api, first.id);
    await api.awaitDelivery({ attemptCount: 2, httpStatus: 204 });

    await api.updateEndpoint(id, { url: recorder.url });
    const genuine = await nextRequest(api, recorder);
    await api.updateEndpoint(id, { url });
    const { host: _, connection: __, ...headers } = genuine.headers;
    for (const request of [
      { body: genuine.body },
      { headers, body: genuine.body.toString().replace('"id":1', '"id":2') },
    ])
      expect((await fetch(url, { method: "POST", ...request })).status).toBe(401);
    await rotate(api, id);
    const duringGrace = await send();
    clock.advance(10 * minute);
    expect((await send()).httpStatus).toBe(401);

    await until(() => run.stdout.includes(numberOf(duringGrace.id)));
    expect(run.stdout.match(/^Received .*/gm)).toEqual(
      [first, duringGrace].map((delivery) => `Received ${numberOf(delivery.id)} link.created`),
    );
  },
);

test("the examples on endpoints and delivery run as written", async () => {
  const { api } = await startHookline();
  const operations = [...examples("endpoints", "graphql"), ...examples("delivery", "graphql")];
  expect(operations).toHaveLength(5);
  for (const operation of operations)
    expect(await api.request(operation), operation).not.toHaveProperty("errors");
});
