import { EventEmitter } from "node:events";
import type { Fleet } from "./fleet.ts";
import { Ledger } from "./ledger.ts";

/** What the actors of a run share. It emits "sending", and "publishing" and "acknowledged" with their server. */
export class Scene extends EventEmitter {
  readonly fleet: Fleet;
  readonly ledger = new Ledger();
  readonly counts: Record<string, number> = {};
  /** Ends with the last kill. The actors then finish what they are doing, and the receivers turn healthy. */
  isStormy = true;
  latestPublishMs = 0;

  constructor(fleet: Fleet) {
    super();
    this.fleet = fleet;
  }

  count(what: string, amount = 1): void {
    this.counts[what] = (this.counts[what] ?? 0) + amount;
  }
}
