import { existsSync } from "node:fs";
import { findPostgres, POSTGRES_MISSING } from "../../scripts/postgres-cluster.ts";
import type { Settings } from "../settings.ts";
import type { Scope } from "../support/scope.ts";
import { startHookline } from "./hookline.ts";
import { startPeer } from "./peer.ts";
import { hasRedis, postgresUrl, REDIS_MISSING, redisUrl } from "./storage.ts";
import type { System } from "./system.ts";

export const SYSTEM_NAMES = ["bullmq", "graphile", "ceiling", "sqlite", "postgres"] as const;
export type SystemName = (typeof SYSTEM_NAMES)[number];

/** Says what is missing, if anything. */
type Requirement = (settings: Settings) => string | undefined;

interface Entry {
  title: string;
  needs: Requirement[];
  start(scope: Scope, settings: Settings): Promise<System>;
}

const redis: Requirement = () => (hasRedis() ? undefined : REDIS_MISSING);
const postgres: Requirement = () => (findPostgres() ? undefined : POSTGRES_MISSING);
const built: Requirement = ({ hookline }) =>
  existsSync(hookline) ? undefined : `${hookline} does not exist (npm run build makes it)`;

export const SYSTEMS: Record<SystemName, Entry> = {
  bullmq: {
    title: "BullMQ",
    needs: [redis],
    start: async (scope, settings) =>
      startPeer(scope, "bullmq", {
        STORAGE_URL: await redisUrl(scope, settings),
        SLOW_DISK: `${settings.commitDelayMs > 0}`,
      }),
  },
  graphile: {
    title: "graphile-worker",
    needs: [postgres],
    start: async (scope, settings) =>
      startPeer(scope, "graphile", { STORAGE_URL: await postgresUrl(scope, settings) }),
  },
  ceiling: { title: "ceiling", needs: [], start: (scope) => startPeer(scope, "ceiling") },
  sqlite: {
    title: "Hookline, SQLite",
    needs: [built],
    start: (scope, settings) => startHookline(scope, settings, "sqlite"),
  },
  postgres: {
    title: "Hookline, PostgreSQL",
    needs: [built, postgres],
    start: (scope, settings) => startHookline(scope, settings, "postgres"),
  },
};

/** The chosen systems that can run here. Says why any other cannot. */
export function availableSystems(settings: Settings): SystemName[] {
  return settings.systems.filter((name) => {
    const { title, needs } = SYSTEMS[name];
    const missing = needs.map((need) => need(settings)).find(Boolean);
    if (missing) console.error(`Skipping ${title}: ${missing}`);
    return !missing;
  });
}
