import { expect, test } from "vitest";
import { minute } from "../support/clock.ts";
import {
  backfill,
  drained,
  listeningEndpoint,
  numbersAt,
  retryFailed,
  upTo,
} from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";

test("retryFailedDeliveries re-arms one endpoint's failures in the range, with their old ids", async () => {
  const { api, clock } = await startHookline();
  const failing = { events: ["link.*"], retryDelaysSeconds: [] };
  const { id, receiver } = await listeningEndpoint(api, failing, ({ json }) =>
    json.data.n === 0 ? 200 : 500,
  );
  const other = await listeningEndpoint(api, failing, () => 500);
  const times = [];
  for (const count of [2, 1201, 3]) {
    times.push(clock.iso());
    await api.publishMany(count);
    for (const endpointId of [id, other.id]) await drained(api, endpointId);
    clock.advance(minute);
  }
  const idsOf = (requests) => requests.map(({ headers }) => headers["webhook-id"]).sort();
  const failedIds = idsOf(
    receiver.requests
      .splice(0)
      .slice(2, -3)
      .filter(({ json }) => json.data.n > 0),
  );
  const range = { since: times[1], until: times[2] };

  // Those that fail again while the call is still running are not re-armed twice.
  expect(await retryFailed(api, id, range)).toBe(1200);
  await drained(api, id);
  expect(idsOf(receiver.requests.splice(0))).toEqual(failedIds);

  receiver.respond = () => 200;
  const counts = await Promise.all([retryFailed(api, id, range), retryFailed(api, id, range)]);
  expect(counts[0] + counts[1]).toBe(1200);
  await drained(api, id);
  expect(idsOf(receiver.requests)).toEqual(failedIds);
  expect(await retryFailed(api, id, range)).toBe(0);
  expect(await retryFailed(api, id)).toBe(3);
  expect(other.receiver.requests).toHaveLength(1206);
});

test("an endpoint paused during 10,000 events, resumed and backfilled twice, gets each once", async () => {
  const { api } = await startHookline();
  const { id, receiver } = await listeningEndpoint(api, { isActive: false });
  await api.publishMany(10_000);
  await expect(backfill(api, id)).rejects.toMatchObject({ code: "CONFLICT" });
  await api.updateEndpoint(id, { isActive: true });
  const [one, two] = await Promise.all([
    backfill(api, id),
    backfill(api, id),
    api.publishMany(100, (n) => ({ data: { n: 10_000 + n } })),
  ]);
  expect(one + two).toBe(10_000);
  expect(await backfill(api, id)).toBe(0);
  await drained(api, id, 50_000);
  expect(numbersAt(receiver).sort((a, b) => a - b)).toEqual(upTo(10_100));
});

test("a backfill takes only the workspace's matching events in the range, as they were published", async () => {
  const { api, clock } = await startHookline();
  const publish = (n, input = {}) => api.publish({ data: { n, keep: true }, ...input });
  await publish("too early");
  clock.advance(minute);
  const since = clock.iso();
  const { event } = await publish("wanted");
  await publish("another type", { type: "member.invited" });
  await publish("another workspace", { workspaceId: await api.createWorkspace() });
  // More than one batch may read for filtering.
  await api.publishMany(10, () => ({ data: { text: "x".repeat(1_000_000) } }));
  await publish("wanted too");
  clock.advance(minute);
  await publish("too late");

  const { id, receiver } = await listeningEndpoint(api, {
    events: ["link.*"],
    filters: [{ path: "keep", operator: "EXISTS" }],
    ordered: true,
  });
  expect(await backfill(api, id, { since, until: clock.iso() })).toBe(2);
  await drained(api, id);
  expect(numbersAt(receiver)).toEqual(["wanted", "wanted too"]);
  expect((await api.query(`{ event(id: "${event.id}") { body } }`)).event.body).toBe(
    receiver.requests[0].body.toString(),
  );
});
