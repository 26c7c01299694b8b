import { expect, test } from "vitest";
import { hour, second } from "../support/clock.ts";
import { listeningEndpoint } from "../support/delivery-actions.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const scrape = (url, token?) =>
  fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });

test("metrics need an operator key", async () => {
  const { api, url } = await startHookline();
  expect((await scrape(url)).status).toBe(401);
  expect((await scrape(url, (await api.createKey("OWNER")).token)).status).toBe(403);
  expect((await scrape(url, api.token)).headers.get("content-type")).toContain("text/plain; version=0.0.4");
});

test("metrics follow publishes, attempts, the backlog and subscribers, with no label for an endpoint", async () => {
  const { api, clock, url } = await startHookline();
  const series = async () => {
    const lines = (await (await scrape(url, api.token)).text()).matchAll(/^hookline_(\S+) (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
  };
  const atStart = await series();
  expect(new Set(Object.values(atStart))).toEqual(new Set([0]));

  const { id, receiver } = await listeningEndpoint(
    api,
    { maxConcurrency: 1, retryDelaysSeconds: [60] },
    () => {},
  );
  await api.publishMany(4, (n) => ({ data: {}, idempotencyKey: `key-${n % 3}` }));
  const [{ response }] = await receiver.received(1);
  clock.advance(2 * second);
  expect(await series()).toMatchObject({
    events_published_total: 3,
    backlog_deliveries: 3,
    oldest_due_delivery_age_seconds: 2,
  });

  receiver.respond = () => 200;
  response.writeHead(500).end();
  await until(async () => (await api.metric("hookline_attempt_duration_seconds_count")) === 3);
  expect(await series()).toMatchObject({ backlog_deliveries: 1, oldest_due_delivery_age_seconds: 0 });

  // What waits for a paused endpoint is backlog, but is not overdue.
  await api.updateEndpoint(id, { isActive: false });
  clock.advance(hour);
  expect(await series()).toMatchObject({ backlog_deliveries: 1, oldest_due_delivery_age_seconds: 0 });
  receiver.respond = () => 500;
  await api.updateEndpoint(id, { isActive: true });
  await until(async () => (await api.metric("hookline_attempt_duration_seconds_count")) === 4);

  const watcher = api.overWebSocket("subscription { deliveryStatusChanged { status } }");
  await api.subscribers(1);
  const atEnd = await series();
  expect(atEnd).toMatchObject({
    'attempts_total{outcome="delivered"}': 2,
    'attempts_total{outcome="retrying"}': 1,
    'attempts_total{outcome="failed"}': 1,
    'attempt_duration_seconds_bucket{le="1"}': 3,
    attempt_duration_seconds_sum: 2,
    backlog_deliveries: 0,
  });
  expect(Object.keys(atEnd)).toEqual(Object.keys(atStart));
  watcher.stop();
  await api.subscribers(0);
});
