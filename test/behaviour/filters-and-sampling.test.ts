import { expect, test } from "vitest";
import { backfill, drained, listeningEndpoint, numbersAt } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

test("each operator decides as described, on the data after redaction", async () => {
  const { api } = await startHookline();
  const data = {
    folder_id: 7,
    slug: "spring-sale",
    tags: ["sale", 3],
    owner: { id: 1, team: null },
    token: "t",
    at: "2027-03-01",
  };
  const cases = [
    ["folder_id", "EQUALS", 7, true],
    ["folder_id", "EQUALS", "7", false],
    ["owner", "EQUALS", { team: null, id: 1 }, true],
    ["owner", "EQUALS", { id: 1 }, false],
    ["owner.team", "EQUALS", null, true],
    ["missing", "EQUALS", null, false],
    ["tags.0", "EQUALS", "sale", true],
    ["tags.length", "EQUALS", 2, false],
    ["folder_id", "NOT_EQUALS", 7, false],
    ["missing.deeper", "NOT_EQUALS", 7, true],
    ["owner.id", "IN", [1, 2], true],
    ["owner.id", "IN", [], false],
    ["tags", "CONTAINS", "sale", true],
    ["tags", "CONTAINS", "sal", false],
    ["slug", "CONTAINS", "g-s", true],
    ["slug", "STARTS_WITH", "spring", true],
    ["slug", "STARTS_WITH", "sale", false],
    ["folder_id", "GREATER_THAN", 6.5, true],
    ["folder_id", "GREATER_THAN", 7, false],
    ["folder_id", "LESS_THAN", 10, true],
    ["folder_id", "LESS_THAN", "9", false],
    ["owner.team", "LESS_THAN", 1, false],
    ["at", "GREATER_THAN", "2027-02-28", true],
    ["owner.team", "EXISTS", undefined, true],
    ["missing", "EXISTS", false, true],
    ["constructor", "EXISTS", true, false],
    ["token", "EXISTS", true, false],
  ];
  const receiver = await startReceiver();
  for (const [index, [path, operator, value]] of cases.entries())
    await api.createEndpoint({ url: `${receiver.origin}/${index}`, filters: [{ path, operator, value }] });
  const { deliveryCount } = await api.publish({ data });
  const reached = (await receiver.received(deliveryCount)).map((request) => request.url);
  expect(cases.map((row, index) => row.with(3, reached.includes(`/${index}`)))).toEqual(cases);
});

test("all filters must hold, long numbers compare by every digit, and an edit applies to the next event", async () => {
  const { api } = await startHookline();
  const receiver = await startReceiver();
  const { createEndpoint } =
    await api.query(`mutation { createEndpoint(input: { url: "${receiver.url}", events: ["link.*"], filters: [
    { path: "id", operator: GREATER_THAN, value: 9007199254740992 }, { path: "size", operator: EQUALS, value: 1e400 }
  ] }) { endpoint { id } } }`);
  const countFor = async (data, type = "link.created") =>
    (
      await api.query(
        `mutation { publishEvent(input: { type: "${type}", data: ${data} }) { deliveryCount } }`,
      )
    ).publishEvent.deliveryCount;
  expect(await countFor("{ id: 9007199254740993, size: 10e399 }")).toBe(1);
  expect(await countFor("{ id: 9007199254740993, size: 10e399 }", "linkage.made")).toBe(0);
  expect(await countFor("{ id: 9007199254740992, size: 1e400 }")).toBe(0);
  expect(await countFor("{ id: 9007199254740993, size: 1e401 }")).toBe(0);
  await api.updateEndpoint(createEndpoint.endpoint.id, { filters: null });
  expect(await countFor("{ id: 1 }")).toBe(1);
});

test("sampling keeps about its share, and a backfill picks the same events", async () => {
  const { api } = await startHookline();
  const live = await listeningEndpoint(api, { sampleRate: 0.25 });
  const none = await listeningEndpoint(api, { sampleRate: 0 });
  await api.publishMany(2000);
  const later = await listeningEndpoint(api, { sampleRate: 0.25 });
  const count = await backfill(api, later.id);
  expect(count).toBeGreaterThan(420);
  expect(count).toBeLessThan(580);
  expect([await backfill(api, live.id), await backfill(api, none.id)]).toEqual([0, 0]);
  for (const { id } of [live, later]) await drained(api, id);
  expect(numbersAt(later.receiver).sort()).toEqual(numbersAt(live.receiver).sort());
  expect(none.receiver.requests).toEqual([]);
});
