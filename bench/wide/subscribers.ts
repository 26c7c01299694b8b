import { setTimeout as sleep } from "node:timers/promises";
import { headerOf } from "../load/http-stream.ts";
import { deliveryRate, publishPaced, warmDeliveryRate } from "../load/measure.ts";
import { Subscriber } from "../load/subscriber.ts";
import { latencies, percent, perSecond, whole } from "../support/format.ts";
import { cycle, inParallel, range } from "../support/lists.ts";
import { median, spread } from "../support/statistics.ts";
import { waitFor } from "../support/wait.ts";
import type { Hookline } from "../systems/hookline.ts";
import { p99Under, type Trial, under, type WorkspaceRoute } from "./scenario.ts";

const SUBSCRIBERS_PER_KEY = 20;
/** A delivery is made, then attempted. */
const CHANGES_PER_EVENT = 2;
const CHANGES_PER_SECOND = 20;

async function subscribe(trial: Trial, { api }: Hookline, route: WorkspaceRoute, count: number) {
  const keys = await inParallel(Math.ceil(count / SUBSCRIBERS_PER_KEY), 4, () =>
    api.createKey({ workspaceId: route.workspaceId, role: "VIEWER" }),
  );
  const subscribers = await inParallel(count, 16, (index) =>
    Subscriber.connect(trial.scope, api.port, cycle(keys, index)),
  );
  // The protocol does not acknowledge a subscription: only a change shows that it is live.
  await waitFor("every subscription to start", async () => {
    await deliveryRate(route, 1);
    return subscribers.every((subscriber) => subscriber.accountedFor() > 0);
  });
  return subscribers;
}

export async function manySubscribers(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  const route = await trial.route(hookline, { endpoints: 1 });
  const subscribers = await subscribe(trial, hookline, route, trial.scaled(1000));
  const pace = { perSecond: CHANGES_PER_SECOND / CHANGES_PER_EVENT };
  await publishPaced(route.publisher, { ...pace, events: trial.scaled(30, 5) });
  await route.receiver.reach(route.publisher.serial);
  await sleep(500);

  const arrivals = new Map<string, { serial: number; at: number }>();
  route.receiver.onArrival = ({ head, serial }) =>
    arrivals.set(headerOf(head, "webhook-id") ?? "", { serial, at: performance.now() });
  const heard: { id: string; status: string; at: number }[] = [];
  for (const subscriber of subscribers) {
    subscriber.onChange = ({ status, delivery }) =>
      heard.push({ id: delivery.id, status, at: performance.now() });
  }
  const accountedFor = () => subscribers.reduce((sum, subscriber) => sum + subscriber.accountedFor(), 0);
  const before = accountedFor();
  const sentAt = await publishPaced(route.publisher, { ...pace, events: trial.scaled(200, 20) });
  const due = sentAt.size * CHANGES_PER_EVENT * subscribers.length;
  await waitFor("every change to reach every subscriber", () => accountedFor() - before >= due);

  // Each change is timed from its cause: the publish, or the receiver's answer.
  const latency = spread(
    heard.flatMap(({ id, status, at }) => {
      const arrival = arrivals.get(id);
      const causedAt = arrival && status === "PENDING" ? sentAt.get(arrival.serial) : arrival?.at;
      return causedAt === undefined ? [] : at - causedAt;
    }),
  );
  trial.report(
    `${whole(subscribers.length)} subscribers at ${CHANGES_PER_SECOND} changes a second`,
    `${latencies(latency)}, ${whole(Math.max(0, due - heard.length))} skipped`,
    p99Under(latency, 100),
  );
}

export async function subscriberUnderLoad(scenario: Trial): Promise<void> {
  const measure = (subscriberCount: number) =>
    scenario.apart(async (trial) => {
      const hookline = await trial.start();
      const route = await trial.route(hookline, { endpoints: 8 });
      const [subscriber] = await subscribe(trial, hookline, route, subscriberCount);
      const rate = await warmDeliveryRate(route, trial.scaled(80_000));
      return { rate, skippedShare: subscriber ? subscriber.skipped / subscriber.accountedFor() : 0 };
    });
  const rounds = [];
  for (const _ of range(scenario.settings.runs))
    rounds.push({ alone: await measure(0), watched: await measure(1) });

  const alone = median(rounds.map((round) => round.alone.rate));
  const watched = median(rounds.map((round) => round.watched.rate));
  const skipped = median(rounds.map((round) => round.watched.skippedShare));
  const cost = 1 - watched / alone;
  scenario.report(
    "throughput lost to one subscriber",
    `${percent(cost)} (${perSecond(alone)} to ${perSecond(watched)}; ${percent(skipped)} of changes skipped)`,
    under(cost, 0.2, percent),
  );
}
