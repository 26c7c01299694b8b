import { setTimeout as sleep } from "node:timers/promises";
import { secondMs } from "../../core/clock.ts";
import type { ApiClient } from "../api-client.ts";
import { LinkShortener } from "./link-shortener.ts";
import { type ReceiverName, type Receivers, slowTimeoutSeconds } from "./receivers.ts";

export interface Traffic {
  /** Events a second. */
  rate: number;
  /** Events in all. */
  events: number;
}

const endpoints: Record<ReceiverName, object> = {
  healthy: { description: "Analytics warehouse (healthy)", events: ["*"] },
  flaky: { description: "CRM sync (flaky)", events: ["link.*", "member.*"] },
  slow: { description: "Search index (slow)", events: ["link.*"], timeoutSeconds: slowTimeoutSeconds },
  down: { description: "Old billing system (down)", events: ["link.created", "link.cap_reached"] },
};
const retryDelaysSeconds = [2, 5];
const tickMs = 100;

export async function createEndpoints(api: ApiClient, receivers: Receivers): Promise<void> {
  for (const [name, input] of Object.entries(endpoints)) {
    await api.request(
      "mutation ($input: CreateEndpointInput!) { createEndpoint(input: $input) { endpoint { id } } }",
      { input: { ...input, url: receivers.urlOf(name as ReceiverName), retryDelaysSeconds } },
    );
  }
}

/** Time lost to a slow publish or a sleeping laptop is not made up for, so the rate is never exceeded. */
export async function publishTraffic(
  api: ApiClient,
  { rate, events }: Traffic,
  signal: AbortSignal,
): Promise<void> {
  const application = new LinkShortener();
  let published = 0;
  for (let tick = 1; published < events && !signal.aborted; tick++) {
    const due = Math.min(events, Math.ceil((tick * tickMs * rate) / secondMs));
    const batch = Array.from({ length: due - published }, () => application.nextEvent());
    published = due;
    await Promise.all([
      sleep(tickMs),
      batch.length > 0 &&
        api.request(
          "mutation ($batch: [EventInput!]!) { publishEvents(events: $batch) { results { deliveryCount } } }",
          { batch },
        ),
    ]);
  }
}
