import { setFlagsFromString } from "node:v8";
import { type RunningServer, startServer } from "../server/server.ts";
import { parseSettings, readEnvironment } from "../server/settings.ts";
import { realSurroundings } from "../server/surroundings.ts";
import { stopSignal } from "./stop-signal.ts";

function welcome({ url, firstKey }: RunningServer): string {
  return `
Hookline is running at ${url}

Your operator key, shown only this once:

  ${firstKey}

Next: sign in to the dashboard at ${url}
or go through the five example tabs at ${url}/graphql
If you lose the key, \`npx hookline keys create\` makes another.

`;
}

export async function serve(): Promise<void> {
  // On a machine with much memory V8 lets a heap grow fourfold between collections.
  setFlagsFromString("--heap-growing-percent=50");
  const stopped = stopSignal();
  const settings = parseSettings(readEnvironment());
  const surroundings = await realSurroundings(settings.logLevel);
  const { logger } = surroundings;
  const server = await startServer(settings, surroundings);
  logger.info({ url: server.url, database: settings.database.kind }, `Listening on ${server.url}`);
  // Not through the logger: the key must show at any log level.
  if (server.firstKey) process.stdout.write(welcome(server));

  await stopped;
  logger.info("Stopping: finishing the attempts in flight");
  await server.stop();
  logger.info("Stopped");
  // A DNS look-up cannot be cancelled, and would keep the process waiting.
  process.exit(0);
}
