import { setTimeout as sleep } from "node:timers/promises";
import { inParallel } from "../support/lists.ts";
import { type Spread, spread } from "../support/statistics.ts";
import type { Publisher } from "./publisher.ts";
import type { Receiver } from "./receiver.ts";

/** Both ends of a stream of events. */
export interface Route {
  publisher: Publisher;
  receiver: Receiver;
  /** Deliveries that one event makes. */
  fanOut: number;
}

export interface Batching {
  batchSize: number;
  connections: number;
}

export const BULK: Batching = { batchSize: 100, connections: 8 };
export const WARM_UP_SHARE = 0.25;

/** Publishes as fast as the answers come. */
export async function flood(publisher: Publisher, events: number, batching = BULK): Promise<void> {
  const { batchSize, connections } = batching;
  await inParallel(Math.ceil(events / batchSize), connections, (request) =>
    publisher.publish(Math.min(batchSize, events - request * batchSize)),
  );
}

/** Distinct deliveries a second, from the first publish to the last arrival. */
export async function deliveryRate(route: Route, events: number, batching = BULK): Promise<number> {
  const deliveries = events * route.fanOut;
  const total = route.receiver.count + deliveries;
  const start = performance.now();
  await flood(route.publisher, events, batching);
  return (deliveries * 1000) / ((await route.receiver.reach(total)) - start);
}

export async function warmDeliveryRate(route: Route, events: number, batching = BULK): Promise<number> {
  await deliveryRate(route, Math.ceil(events * WARM_UP_SHARE), batching);
  return deliveryRate(route, events, batching);
}

export interface Pace {
  perSecond: number;
  /** The most that are published. */
  events: number;
  /** Ends the stream early. */
  signal?: AbortSignal;
}

/**
 * Publishes single events on a schedule, never waiting for an answer, so that a stall shows in every event it
 * delays. Gives the time at which each was sent, by serial number.
 */
export async function publishPaced(publisher: Publisher, pace: Pace): Promise<Map<number, number>> {
  const sentAt = new Map<number, number>();
  const answers: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  const start = performance.now();
  while (sentAt.size < pace.events && failures.length === 0) {
    const waitMs = start + (sentAt.size * 1000) / pace.perSecond - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    sentAt.set(publisher.serial, performance.now());
    answers.push(publisher.publish().catch((error) => failures.push(error)));
    if (pace.signal?.aborted) break;
  }
  await Promise.all(answers);
  if (failures.length > 0) throw failures[0];
  return sentAt;
}

/** Milliseconds from sending a publish to its delivery's arrival. */
export async function deliveryLatency({ publisher, receiver, fanOut }: Route, pace: Pace): Promise<Spread> {
  const before = receiver.count;
  const arrivals: { serial: number; at: number }[] = [];
  receiver.onArrival = ({ serial }) => arrivals.push({ serial, at: receiver.lastArrivalAt });
  const sentAt = await publishPaced(publisher, pace);
  await receiver.reach(before + sentAt.size * fanOut);
  receiver.onArrival = undefined;
  return spread(arrivals.map(({ serial, at }) => at - (sentAt.get(serial) ?? Number.NaN)));
}
