import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("the API page's examples run in order on a new installation", async () => {
  const { api } = await startHookline();
  const receiver = await startReceiver();
  const page = read("docs/api.md").replaceAll("https://example.com/webhooks", receiver.url);
  // A JSON block after an example is its variables, or else the result that it gives.
  const examples = [...page.matchAll(/```graphql\n([^`]+)```(?:\s+```json\n([^`]+)```)?/g)];
  expect(examples).toHaveLength(page.split("```graphql").length - 1);
  const watchers = [];
  for (const [, query, json = "{}"] of examples) {
    const given = JSON.parse(json);
    if (query.startsWith("subscription")) await api.subscribers(watchers.push(api.overWebSocket(query)));
    else if (given.errors) expect(await api.request(query)).toMatchObject(given);
    else await api.query(query, given);
  }
  expect(await receiver.received(3)).toHaveLength(3);
  expect((await watchers[0].received(6)).flatMap(({ errors = [] }) => errors)).toEqual([]);
});

test("the settings page names every setting", () => {
  const names = read("src/server/settings.ts").match(/(?<=read\(\s*")[A-Z_]+/g);
  expect(names.length).toBeGreaterThan(10);
  expect(names.filter((name) => !read("docs/settings.md").includes(`\`${name}\``))).toEqual([]);
});
