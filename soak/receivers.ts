import { setTimeout as sleep } from "node:timers/promises";
import { startReceiver } from "../test/support/receiver.ts";
import type { Endpoint } from "./ledger.ts";
import { Random } from "./random.ts";
import type { Scene } from "./scene.ts";

export const linkTypes = ["link.created", "link.updated", "link.deleted"];
export const rareType = "member.invited";
const allTypes = [...linkTypes, rareType];

const plans = [
  { name: "steady", failureRate: 0, types: allTypes, input: { events: ["*"] } },
  { name: "flaky", failureRate: 0.2, types: linkTypes, input: { events: ["link.*"] } },
  { name: "ailing", failureRate: 0.6, types: ["link.created"], input: { events: ["link.created"] } },
  { name: "ordered", failureRate: 0.02, types: [rareType], input: { events: [rareType], ordered: true } },
  { name: "siem", failureRate: 0.05, types: allTypes, input: { kind: "SIEM" } },
];

const failures = [
  () => 500,
  () => 503,
  (response) => void response.writeHead(429, { "retry-after": "1" }).end(),
  (response) => void response.destroy(),
  // Never answers, so the attempt times out.
  () => undefined,
];

export async function createEndpoints(scene: Scene): Promise<void> {
  for (const { name, failureRate, types, input } of plans) {
    const random = new Random(`receiver ${name}`);
    const receiver = await startReceiver();
    const { id, secret } = await scene.fleet.servers[0].api.createEndpoint({
      ...input,
      url: receiver.url,
      retryDelaysSeconds: [1, 1],
      timeoutSeconds: 1,
    });
    const endpoint: Endpoint = { name, id, types, secrets: [{ secret, from: 0, to: Infinity }], pauses: [] };
    scene.ledger.endpoints.push(endpoint);

    receiver.respond = async ({ headers, body }, response) => {
      // The ledger keeps what matters of it.
      receiver.requests.length = 0;
      const isAccepted = !scene.isStormy || random.fraction() >= failureRate;
      scene.ledger.arrivals.push({
        endpoint,
        at: performance.now(),
        number: headers["x-webhook-delivery"],
        timestamp: headers["x-webhook-timestamp"],
        signatures: [headers["x-webhook-signature"], headers["x-elido-signature-previous"]],
        body: body.toString(),
        isAccepted,
      });
      scene.emit("sending");
      if (!isAccepted) return random.pick(failures)(response);
      return sleep(random.between(0, 20), 200);
    };
  }
}
