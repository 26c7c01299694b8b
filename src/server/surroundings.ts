import { type Logger, pino } from "pino";
import { type Clock, secondMs, systemClock } from "../core/clock.ts";
import { type Resolver, systemResolver } from "../destinations/address-guard.ts";

/** What the server takes from outside itself, so that tests can stand in for it. */
export interface Surroundings {
  clock: Clock;
  logger: Logger;
  resolver: Resolver;
  /** How long a process in a cluster keeps a lane without renewing it. */
  leaseMs: number;
}

/** Logs are JSON lines, or readable text on a terminal. */
async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!process.stdout.isTTY) return pino(options);
  const { default: pretty } = await import("pino-pretty");
  return pino(options, pretty({ ignore: "pid,hostname", singleLine: true, sync: true }));
}

export async function realSurroundings(logLevel: string): Promise<Surroundings> {
  return {
    clock: systemClock,
    logger: await createLogger(logLevel),
    resolver: systemResolver,
    leaseMs: 10 * secondMs,
  };
}
