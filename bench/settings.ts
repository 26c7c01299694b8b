import type { SystemName } from "./systems/catalogue.ts";

export interface Settings {
  systems: SystemName[];
  runs: number;
  /** Multiplies every count and duration. */
  scale: number;
  /** The built command's path. */
  hookline: string;
  /** Flags for the Node process that runs Hookline. */
  nodeFlags: string[];
  /** Added to every fsync of every system. */
  commitDelayMs: number;
  /** Where temporary data goes. */
  dataDirectory: string;
}

export const scaled = ({ scale }: Settings, count: number, atLeast = 1): number =>
  Math.max(atLeast, Math.round(count * scale));
