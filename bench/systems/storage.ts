import { spawnSync } from "node:child_process";
import { freePort, startPostgres } from "../../scripts/postgres-cluster.ts";
import type { Settings } from "../settings.ts";
import type { Scope } from "../support/scope.ts";
import { ServerProcess } from "../support/server-process.ts";
import { diskEnvironment } from "./slow-disk.ts";

export const REDIS_MISSING = "redis-server is not on PATH (Debian: apt install redis-server)";

export const hasRedis = (): boolean => spawnSync("redis-server", ["--version"]).status === 0;

/** A Redis that flushes before it answers, as the databases do. */
export async function redisUrl(scope: Scope, settings: Settings): Promise<string> {
  const port = await freePort();
  const durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""];
  await ServerProcess.start(scope, {
    name: "Redis",
    command: "redis-server",
    args: ["--bind", "127.0.0.1", "--port", `${port}`, ...durable],
    cwd: scope.temporaryFolder(),
    env: diskEnvironment(scope, settings),
    isReady: (output) => output.includes("Ready to accept connections"),
  });
  return `redis://127.0.0.1:${port}`;
}

/** A cluster for each run, so that no system pays for another's checkpoints and vacuums. */
export async function postgresUrl(scope: Scope, settings: Settings): Promise<string> {
  const cluster = await startPostgres({
    parentDirectory: scope.temporaryFolder(),
    env: diskEnvironment(scope, settings),
  });
  scope.defer(() => cluster.stop());
  return cluster.createDatabase("benchmark");
}
