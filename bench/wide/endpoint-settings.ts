import { BULK, deliveryRate, warmDeliveryRate } from "../load/measure.ts";
import { percent, perSecond, whole } from "../support/format.ts";
import { type Trial, under } from "./scenario.ts";

const ENDPOINTS = 8;
const DEFAULT_CONCURRENCY = 64;

export async function slowReceiver(trial: Trial): Promise<void> {
  const route = await trial.route(await trial.start(), { endpoints: ENDPOINTS });
  route.receiver.delayMs = 100;
  const rate = await warmDeliveryRate(route, trial.scaled(50_000));
  const possible = (ENDPOINTS * DEFAULT_CONCURRENCY * 1000) / route.receiver.delayMs;
  trial.report(
    `${ENDPOINTS} receivers that take 100 ms`,
    `${perSecond(rate)}, ${percent(rate / possible)} of what maxConcurrency allows`,
  );
}

/** Ten endpoints see every event, and its folder picks one. The other filters hold, so all are tried. */
export async function filters(trial: Trial): Promise<void> {
  const route = await trial.route(await trial.start(), {
    endpoints: 10,
    isBroadcast: true,
    endpoint: (index) => ({
      filters: [
        { path: "utm.medium", operator: "IN", value: ["email", "social"] },
        { path: "destination_url", operator: "STARTS_WITH", value: "https://shop." },
        { path: "folder_id", operator: "EQUALS", value: index },
      ],
    }),
  });
  const rate = await warmDeliveryRate({ ...route, fanOut: 1 }, trial.scaled(80_000));
  trial.report("10 endpoints with 3 filters each, one match an event", perSecond(rate));
}

export async function ordered(trial: Trial): Promise<void> {
  const hookline = await trial.start();
  for (const endpoints of [1, ENDPOINTS]) {
    const route = await trial.route(hookline, { endpoints, endpoint: () => ({ ordered: true }) });
    const latest = new Map<string, number>();
    let overtaken = 0;
    route.receiver.onArrival = ({ path, serial }) => {
      if (serial < (latest.get(path) ?? 0)) overtaken++;
      latest.set(path, serial);
    };
    // Order is promised only for publishes made one after another.
    const rate = await warmDeliveryRate(route, trial.scaled(4000 * endpoints), { ...BULK, connections: 1 });
    trial.report(`ordered endpoints: ${endpoints}`, `${perSecond(rate)}, ${overtaken} out of order`, {
      text: "none out of order",
      isMet: overtaken === 0,
    });
  }
}

export async function rateLimited(trial: Trial): Promise<void> {
  const maxPerSecond = 500;
  const allowed = maxPerSecond * ENDPOINTS;
  const route = await trial.route(await trial.start(), {
    endpoints: ENDPOINTS,
    endpoint: () => ({ maxPerSecond }),
  });
  // A limiter may start with one second's allowance in hand, so the rate is taken after that is spent.
  let spentAt = 0;
  route.receiver.onArrival = () => {
    if (route.receiver.count === allowed) spentAt = performance.now();
  };
  const seconds = trial.scaled(10, 2);
  await deliveryRate(route, allowed * (seconds + 1));
  const rate = (allowed * seconds * 1000) / (route.receiver.lastArrivalAt - spentAt);
  trial.report(
    `${ENDPOINTS} endpoints limited to ${whole(maxPerSecond)}/s each`,
    `${perSecond(rate)}, ${percent(rate / allowed)} of the limit`,
    // The margin is for timing at the receiver.
    under(rate, allowed * 1.02, perSecond),
  );
}
