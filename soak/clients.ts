// The application that publishes and the people who manage its endpoints. All repeat what gets no answer.
import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "../test/support/api.ts";
import type { Endpoint } from "./ledger.ts";
import { Random } from "./random.ts";
import { linkTypes, rareType } from "./receivers.ts";
import type { Scene } from "./scene.ts";

export async function keepPublishing(scene: Scene, name: string): Promise<void> {
  const random = new Random(name);
  for (let batch = 0; scene.isStormy; batch++) {
    const events = Array.from({ length: random.between(1, 8) }, (_, index) => {
      const key = `${name}-${batch}-${index}`;
      const type = random.fraction() < 0.03 ? rareType : random.pick(linkTypes);
      return { type, idempotencyKey: key, data: { key, title: "é🔗".repeat(random.between(0, 40)) } };
    });
    // A kill seldom falls between a commit and its answer, so the network loses some answers too.
    let losesAnswer = random.fraction() < 0.03;
    const from = performance.now();
    const results = await scene.fleet.insist(random, async (api, server) => {
      const askedAt = performance.now();
      const answer = api.query(
        "mutation ($events: [EventInput!]!) { publishEvents(events: $events) { results { deliveryCount isDuplicate } } }",
        { events },
      );
      scene.emit("publishing", server);
      const { publishEvents } = await answer;
      scene.latestPublishMs = performance.now() - askedAt;
      if (losesAnswer) {
        losesAnswer = false;
        throw new TypeError("The answer was lost on its way back.");
      }
      scene.emit("acknowledged", server);
      return publishEvents.results;
    });
    const to = performance.now();
    for (const [index, { type, data }] of events.entries()) {
      const { isDuplicate, deliveryCount } = results[index];
      scene.count("events stored before their answer was lost", Number(isDuplicate));
      scene.ledger.publishes.set(data.key, {
        type,
        data,
        from,
        to,
        deliveryCount: isDuplicate ? null : deliveryCount,
      });
    }
    await sleep(random.between(0, 200));
  }
}

async function rotate(scene: Scene, random: Random, endpoint: Endpoint): Promise<void> {
  const { id, secrets } = endpoint;
  const graceEnd = async (api: Api) =>
    (await api.query(`{ endpoint(id: "${id}") { previousSecretExpiresAt } }`)).endpoint
      .previousSecretExpiresAt;
  const before = await scene.fleet.insist(random, graceEnd);
  const from = performance.now();
  const { rotateEndpointSecret } = await scene.fleet.insist(random, async (api) => {
    // If a rotation happened and its answer was lost, the secret that the receiver holds is the previous one.
    const keepPrevious = (await graceEnd(api)) !== before;
    return api.query(
      `mutation { rotateEndpointSecret(id: "${id}", keepPrevious: ${keepPrevious}) { secret } }`,
    );
  });
  secrets.at(-1).to = performance.now();
  secrets.push({ secret: rotateEndpointSecret.secret, from, to: Infinity });
  scene.count("secret rotations");
}

async function pause(scene: Scene, random: Random, { id, pauses }: Endpoint): Promise<void> {
  const setActive = async (isActive: boolean) => {
    const askedAt = performance.now();
    await scene.fleet.insist(random, (api) => api.updateEndpoint(id, { isActive }));
    return { askedAt, answeredAt: performance.now() };
  };
  const paused = await setActive(false);
  await sleep(random.between(50, 600));
  const resumed = await setActive(true);
  pauses.push({
    maybe: { from: paused.askedAt, to: resumed.answeredAt },
    surely: { from: paused.answeredAt, to: resumed.askedAt },
  });
  scene.count("pauses");
}

export async function retryFailed(scene: Scene, random: Random, { id }: Endpoint): Promise<void> {
  const { retryFailedDeliveries } = await scene.fleet.insist(random, (api) =>
    api.query(
      `mutation { retryFailedDeliveries(endpointId: "${id}", since: "2000-01-01T00:00:00Z") { deliveryCount } }`,
    ),
  );
  scene.count("failed deliveries retried in bulk", retryFailedDeliveries.deliveryCount);
}

/** Takes a recent delivery, so that some retries meet an attempt in flight. */
async function retryOne(scene: Scene, random: Random): Promise<void> {
  const arrival = scene.ledger.arrivals.at(-random.between(1, 50));
  if (!arrival) return;
  try {
    await scene.fleet.insist(random, (api) =>
      api.query(`mutation { retryDelivery(id: "${arrival.number}") { delivery { id } } }`),
    );
    scene.count("single deliveries retried");
  } catch (error) {
    if (error.code !== "CONFLICT") throw error;
  }
}

export const chores = [rotate, pause, retryFailed, retryOne];

export async function keepDoing(scene: Scene, chore: (typeof chores)[number]): Promise<void> {
  const random = new Random(chore.name);
  while (scene.isStormy) {
    await chore(scene, random, random.pick(scene.ledger.endpoints));
    await sleep(random.between(100, 900));
  }
}
