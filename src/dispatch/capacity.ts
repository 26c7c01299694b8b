import pLimit from "p-limit";
import { mebibyte } from "../core/limits.ts";
import { StartGate } from "./start-gate.ts";

const maxHeldBytes = 96 * mebibyte;
const concurrentPageReads = 3;
const maxSends = 4096;
const maxUnrecorded = 10_000;

/**
 * What all lanes together may use. A lane that has nothing may always take one more, so no lane ever waits
 * for another, and each looks again whenever its own work ends.
 */
export class Capacity {
  /** A page is sized when its turn comes, so lanes that start together cannot all take the same room. */
  readonly inReadTurn = pLimit(concurrentPageReads);
  readonly gate = new StartGate();
  heldBytes = 0;
  holdingLanes = 0;
  sends = 0;
  unrecorded = 0;

  /** Lanes share half of the memory evenly; the other half is for those that become busy later. */
  roomFor(laneBytes: number): number {
    const share = maxHeldBytes / 2 / Math.max(1, this.holdingLanes);
    return Math.min(share - laneBytes, maxHeldBytes - this.heldBytes);
  }

  maySend(laneSends: number, laneUnrecorded: number): boolean {
    return (
      (laneSends === 0 || this.sends < maxSends) && (laneUnrecorded === 0 || this.unrecorded < maxUnrecorded)
    );
  }
}
