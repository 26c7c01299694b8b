import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { chores, keepDoing, keepPublishing, retryFailed } from "./clients.ts";
import { printFigures } from "./figures.ts";
import { Fleet } from "./fleet.ts";
import { keepKilling } from "./killer.ts";
import { databases, kills, seed } from "./options.ts";
import { Random } from "./random.ts";
import { createEndpoints } from "./receivers.ts";
import { Scene } from "./scene.ts";

const publishers = ["a", "b", "c", "d"];
const settleMs = 120_000;

/** The first actor to end, by finishing or by failing, ends the storm for all. */
async function storm(scene: Scene): Promise<void> {
  const actors = [
    keepKilling(scene, kills),
    ...publishers.map((name) => keepPublishing(scene, name)),
    ...chores.map((chore) => keepDoing(scene, chore)),
  ];
  await Promise.allSettled(
    actors.map((actor) => actor.finally(() => Object.assign(scene, { isStormy: false }))),
  );
  await Promise.all(actors);
}

/** Waits until nothing is pending, unaided, and then retries what has failed, as an operator would. */
async function settle(scene: Scene): Promise<number> {
  const random = new Random("settling");
  const count = async (...statuses: string[]): Promise<number> =>
    (await scene.fleet.insist(random, (api) => api.countDeliveries({ statuses }))) ?? Infinity;
  for (const deadline = Date.now() + settleMs; Date.now() < deadline; await sleep(250)) {
    if ((await count("PENDING")) > 0) continue;
    if ((await count("FAILED")) === 0) break;
    for (const endpoint of scene.ledger.endpoints) await retryFailed(scene, random, endpoint);
  }
  return count("PENDING", "FAILED");
}

test.for(databases)(
  "nothing is lost to kill -9 on $name",
  { timeout: kills * 20_000 + 2 * settleMs },
  async ({ name, processes, open }) => {
    const fleet = new Fleet((await open()).url, processes);
    await Promise.all(fleet.servers.map((server) => server.start()));
    const scene = new Scene(fleet);
    await createEndpoints(scene);

    const startedAt = performance.now();
    await storm(scene);
    const calmAt = performance.now();
    const unfinished = await settle(scene);
    const settledAt = performance.now();
    for (const server of fleet.servers) server.checkAlive();

    const { publishes, arrivals } = scene.ledger;
    const { faults, owed, deliveries } = scene.ledger.audit();
    const accepted = arrivals.filter(({ isAccepted }) => isAccepted);
    const found = Object.entries(faults);
    printFigures(`Crash soak on ${name}`, {
      seed: String(seed),
      processes,
      kills,
      "seconds of kills": Math.round((calmAt - startedAt) / 1000),
      "seconds to settle": Math.round((settledAt - calmAt) / 1000),
      "events acknowledged": publishes.size,
      "API requests repeated for want of an answer": fleet.unanswered,
      ...scene.counts,
      "deliveries owed": owed,
      "deliveries seen, with Hookline's own events": deliveries,
      "requests received": arrivals.length,
      "requests failed on purpose": arrivals.length - accepted.length,
      "requests accepted more than once":
        accepted.length - new Set(accepted.map(({ number }) => number)).size,
      ...Object.fromEntries(found.map(([fault, cases]) => [fault, cases.length])),
      "left pending or failed": unfinished,
    });

    const examples = found.flatMap(([fault, cases]) => cases.slice(0, 5).map((text) => `${fault}: ${text}`));
    expect({ examples, unfinished }).toEqual({ examples: [], unfinished: 0 });
    expect(owed).toBeGreaterThan(0);
  },
);
