// What the clients were told and what the receivers saw. It never asks the server, and shares no code with it.
import { createHmac } from "node:crypto";

export interface Span {
  from: number;
  to: number;
}

export interface Endpoint {
  name: string;
  id: string;
  types: string[];
  /** Each secret that a reply gave, from when it was asked for until its successor was known. */
  secrets: (Span & { secret: string })[];
  /** It may have been paused from the request to pause until the answer to the resume, and was in between. */
  pauses: { maybe: Span; surely: Span }[];
}

/** From the first try until the acknowledgement. */
export interface Publish extends Span {
  type: string;
  data: { key: string };
  /** Unknown if the first answer was lost. */
  deliveryCount: number | null;
}

export interface Arrival {
  endpoint: Endpoint;
  at: number;
  number: string;
  timestamp: string;
  signatures: string[];
  body: string;
  isAccepted: boolean;
}

// An attempt keeps the secrets that it started with, and a cluster takes up to a second to learn of new ones.
const staleSecretMs = 5000;

const overlaps = (a: Span, b: Span): boolean => a.from <= b.to && b.from <= a.to;
const contains = (outer: Span, inner: Span): boolean => outer.from < inner.from && inner.to < outer.to;

function isSigned({ endpoint, at, timestamp, body, signatures }: Arrival): boolean {
  return endpoint.secrets
    .filter((span) => overlaps(span, { from: at - staleSecretMs, to: at }))
    .some(({ secret }) =>
      signatures.includes(`v1=${createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex")}`),
    );
}

function dutyOf(endpoint: Endpoint, publish: Publish): "must" | "may" | "must not" {
  if (!endpoint.types.includes(publish.type)) return "must not";
  if (endpoint.pauses.some(({ surely }) => contains(surely, publish))) return "must not";
  return endpoint.pauses.some(({ maybe }) => overlaps(maybe, publish)) ? "may" : "must";
}

export class Ledger {
  readonly endpoints: Endpoint[] = [];
  readonly publishes = new Map<string, Publish>();
  readonly arrivals: Arrival[] = [];

  /** Each kind of fault with its cases, all empty after a good run, and what was checked. */
  audit() {
    const faults = {
      lost: [],
      misrouted: [],
      miscounted: [],
      altered: [],
      "badly signed": [],
      "numbers used for two deliveries": [],
      "deliveries under two numbers": [],
    };
    const { numbers, accepted, deliveries } = this.#auditArrivals(faults);
    let owed = 0;
    for (const [key, publish] of this.publishes) {
      let reached = 0;
      for (const endpoint of this.endpoints) {
        const delivery = `${key} to ${endpoint.name}`;
        const duty = dutyOf(endpoint, publish);
        if (duty === "must") owed++;
        if (accepted.has(delivery)) reached++;
        if (duty === "must" && !accepted.has(delivery)) faults.lost.push(delivery);
        if (duty === "must not" && numbers.has(delivery)) faults.misrouted.push(delivery);
      }
      // This also covers an event that raced a pause, for which either outcome is right.
      if (reached !== (publish.deliveryCount ?? reached)) {
        faults.miscounted.push(`${key} was promised to ${publish.deliveryCount} and reached ${reached}`);
      }
    }
    return { faults, owed, deliveries };
  }

  #auditArrivals(faults: Record<string, string[]>) {
    const numbers = new Map<string, string>();
    const contents = new Map<string, string>();
    const accepted = new Set<string>();
    for (const arrival of this.arrivals) {
      const { endpoint, number, body } = arrival;
      if (!isSigned(arrival)) faults["badly signed"].push(`${number} to ${endpoint.name}`);
      const content = `${endpoint.name} ${body}`;
      if ((contents.get(number) ?? content) !== content)
        faults["numbers used for two deliveries"].push(number);
      contents.set(number, content);

      const { type, data } = JSON.parse(body);
      // Hookline's own events, which the SIEM endpoint gets too.
      if (/^(audit|endpoint)\./.test(type)) continue;
      const delivery = `${data.key} to ${endpoint.name}`;
      const sent = this.publishes.get(data.key);
      if (type !== sent?.type || JSON.stringify(data) !== JSON.stringify(sent.data))
        faults.altered.push(delivery);
      if ((numbers.get(delivery) ?? number) !== number) faults["deliveries under two numbers"].push(delivery);
      numbers.set(delivery, number);
      if (arrival.isAccepted) accepted.add(delivery);
    }
    return { numbers, accepted, deliveries: contents.size };
  }
}
