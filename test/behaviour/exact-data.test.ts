import fc from "fast-check";
import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { bodyOf, transports } from "../support/raw-api.ts";
import { startReceiver } from "../support/receiver.ts";

const numbers = "[9007199254740993,0.1000000000000000055,1e400,-1.7976931348623157e+308,-0,1.0,1E2,7]";
const publish =
  'mutation ($data: JSON!) { publishEvent(input: { type: "a", data: $data }) { event { id data } } }';
const withData = (query, text) => `{"query":${JSON.stringify(query)},"variables":{"data":${text}}}`;

test.each(Object.keys(transports))("every digit and character survives %s", async (transport) => {
  const { api } = await startHookline();
  const send = (body) => transports[transport](api, body);
  const receiver = await startReceiver();
  const endpoint = await api.createEndpoint({ url: receiver.url });
  const plain = `{"n":${numbers}}`;
  const odd = String.raw`{"nul":"a\u0000b","half":"\ud800","😀":"$& \"1.0\"","__proto__":{"n":1.10},"toJSON":1}`;
  const literal = `mutation { publishEvent(input: { type: "a", data: { n: ${numbers} } }) { event { id data } } }`;
  const inLiteral = publish.replace("data: $data", "data: { n: $data }");

  const cases = [
    [withData(publish, plain), plain],
    [withData(publish, odd), odd],
    [bodyOf(literal), plain],
    [withData(inLiteral, numbers), plain],
  ];
  for (const [index, [body, expected]] of cases.entries()) {
    const text = await send(body);
    expect(text).toContain(`"data":${expected}`);
    expect(String((await receiver.received(index + 1))[index].body)).toContain(`"data":${expected},`);
    const { id } = JSON.parse(text).data.publishEvent.event;
    expect(await send(bodyOf(`{ event(id: "${id}") { data } }`))).toContain(expected);
  }

  await send(
    withData(
      'mutation ($data: JSON) { defineEventType(input: { name: "a", example: $data }) { __typename } }',
      plain,
    ),
  );
  expect(await send(bodyOf("{ eventTypes { example } }"))).toContain(plain);
  await api.query(`mutation { sendTestEvent(endpointId: "${endpoint.id}", type: "a") { __typename } }`);
  expect(String((await receiver.received(5))[4].body)).toContain(plain);

  // Outside JSON values, a number is just a number.
  const update = `mutation ($data: UpdateEndpointInput!) {
    updateEndpoint(id: "${endpoint.id}", input: $data) { endpoint { sampleRate timeoutSeconds filters { value } } } }`;
  const input =
    '{"sampleRate":0.50,"timeoutSeconds":5.0,"filters":[{"path":"n","operator":"EQUALS","value":1.50}]}';
  expect(await send(withData(update, input))).toContain(
    '{"sampleRate":0.5,"timeoutSeconds":5,"filters":[{"value":1.50}]}',
  );
});

test("any JSON object arrives equal, less its redacted keys", async () => {
  const { api } = await startHookline();
  let arrive = (_body) => {};
  const receiver = await startReceiver((request) => arrive(String(request.body)) ?? 200);
  await api.createEndpoint({ url: receiver.url });

  // Each value is [as sent, as expected], both as text, so that nothing here rounds a number.
  const same = (text) => [text, text];
  const secrets = ["token", "Pass-Word", "API_KEY", "clientSecret"];
  const text = fc.string({
    unit: fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
  });
  const key = fc.oneof(
    fc.constantFrom(...secrets, "__proto__", "constructor", "toJSON", "tokens", ""),
    text.map((name) => `k${name}`),
  );
  const write = (entries, side) =>
    `{${entries.map(([name, value]) => `${JSON.stringify(name)}:${value[side]}`)}}`;
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/).map(same),
      fc
        .oneof(text, fc.json(), fc.constantFrom(null, true, false))
        .map((value) => same(JSON.stringify(value))),
      fc
        .array(tie("value"), { maxLength: 4 })
        .map((items) => [0, 1].map((side) => `[${items.map((item) => item[side])}]`)),
      tie("object"),
    ),
    object: fc
      .uniqueArray(fc.tuple(key, tie("value")), { maxLength: 6, selector: ([name]) => name })
      .map((entries) => [
        write(entries, 0),
        write(
          entries.filter(([name]) => !secrets.includes(name)),
          1,
        ),
      ]),
  }));

  await fc.assert(
    fc.asyncProperty(object, async ([sent, expected]) => {
      const arrived = new Promise((resolve) => {
        arrive = resolve;
      });
      expect(await transports.HTTP(api, withData(publish, sent))).toContain(`"data":${expected}}`);
      expect(await arrived).toContain(`"data":${expected},"timestamp"`);
    }),
    { seed: 20270301, numRuns: 150 },
  );
});
