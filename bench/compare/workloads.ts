import { type Batching, BULK } from "../load/measure.ts";
import type { RoutePlan } from "../load/route.ts";
import type { Database } from "../systems/hookline.ts";

export interface Workload {
  title: string;
  plan: RoutePlan;
  /** At scale 1, after the warm-up. */
  events: number;
  /** As fast as the system answers, which measures a rate; or at a fixed pace, which measures latency. */
  load: Batching | { perSecond: number };
  /** As a multiple of the better peer: the least rate, or the most latency. */
  targets: Record<Database, number>;
}

export const WORKLOADS = {
  batch: {
    title: "100 events a request, 8 endpoints, one delivery each",
    plan: { endpoints: 8 },
    events: 80_000,
    load: BULK,
    targets: { sqlite: 2, postgres: 1.5 },
  },
  fanout: {
    title: "20 events a request, each to 10 endpoints",
    plan: { endpoints: 10, isBroadcast: true },
    events: 10_000,
    load: { ...BULK, batchSize: 20 },
    targets: { sqlite: 3, postgres: 2 },
  },
  single: {
    title: "one event a request, 64 connections",
    plan: { endpoints: 8 },
    events: 20_000,
    load: { batchSize: 1, connections: 64 },
    targets: { sqlite: 1.5, postgres: 1 },
  },
  latency: {
    title: "publish to arrival at 500/s",
    plan: { endpoints: 8 },
    events: 5000,
    load: { perSecond: 500 },
    targets: { sqlite: 1, postgres: 2 },
  },
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;
export const WORKLOAD_NAMES = Object.keys(WORKLOADS) as WorkloadName[];
