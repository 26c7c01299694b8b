import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";

test("a key named data means the same wherever in a request it stands", async () => {
  const { api } = await startHookline();
  const nested = { data: { data: { n: 1 } } };
  const result = "{ event { data redactedFields } }";
  const cases = [
    [
      `($input: EventInput!) { publishEvent(input: $input) ${result} }`,
      { input: { type: "a", ...nested } },
      nested.data,
    ],
    [
      `($data: EventInput!) { publishEvent(input: $data) ${result} }`,
      { data: { type: "a", ...nested } },
      nested.data,
    ],
    [`($data: JSON!) { publishEvent(input: { type: "a", data: $data }) ${result} }`, nested, nested.data],
    [`($x: JSON!) { publishEvent(input: { type: "a", data: $x }) ${result} }`, { x: nested }, nested],
    [
      `($input: EventInput!) { publishEvent(input: $input) ${result} }`,
      { input: { type: "a", data: { ...nested, token: "gone" } }, unused: nested },
      nested,
    ],
    [
      `($e: EventInput) { publishEvent(input: { type: "a", data: { e: $e } }) ${result} }`,
      { e: { type: "a", ...nested } },
      { e: { type: "a", ...nested } },
    ],
  ];
  for (const [operation, variables, expected] of cases) {
    expect((await api.query(`mutation ${operation}`, variables)).publishEvent.event.data).toEqual(expected);
  }
});

test("a batch may mix data that is stored as it came with data that is not, however it is spaced", async () => {
  const { api } = await startHookline();
  const response = await api.post(`{
    "query": "mutation ($events: [EventInput!]!) { publishEvents(events: $events) { results { event { data } } } }",
    "variables": { "events": [
      { "type": "a", "data": { "text": "a b\\"data\\": {}",\r\n "n": [ 1.50, 9007199254740993 ] } },
      { "data": {"secret": 1, "kept": 1e400}, "type": "a" },
      { "type": "a", "data" : { } }
    ] }
  }`);
  const stored = ['{"text":"a b\\"data\\": {}","n":[1.50,9007199254740993]}', '{"kept":1e400}', "{}"];
  const results = stored.map((data) => `{"event":{"data":${data}}}`);
  expect(await response.text()).toBe(`{"data":{"publishEvents":{"results":[${results}]}}}`);
});
