import { randomInt } from "node:crypto";
import { noChanges } from "../../core/changes.ts";
import type { NewEvent } from "../../core/model.ts";
import { Db } from "../db.ts";
import type { PeerMessage } from "../peer-messages.ts";
import type { RoutingCache, WorkspaceRouting } from "./routing-cache.ts";

export const newRoutingVersion = (): number => randomInt(2 ** 31);

/** An open write transaction, which collects what it changes for the store to announce. */
export class Transaction extends Db {
  readonly changes = noChanges();

  constructor(
    db: Db,
    private readonly routingCache: RoutingCache,
    readonly now: number,
  ) {
    super(db.models, db.dialect, db.parcels);
  }

  /** `events` are those that are about to be stored. */
  routing(workspaceIds: number[], events: NewEvent[] = []): Promise<Map<number, WorkspaceRouting>> {
    const deliveries = events.reduce((sum, event) => sum + this.routingCache.guessReach(event), 0);
    this.expectedIds = { Event: events.length, Delivery: deliveries };
    return this.routingCache.load(this, workspaceIds);
  }

  /** Call before changing a workspace's endpoints. Returns false if there is no such workspace. */
  async renewRouting(workspaceId: number): Promise<boolean> {
    const { count } = await this.models.workspace.updateMany({
      where: { id: workspaceId, deletedAt: null },
      data: { routingVersion: newRoutingVersion() },
    });
    return count > 0;
  }

  async notifyPeers(): Promise<void> {
    if (Object.values(this.changes).some((list) => list.length > 0)) {
      await this.dialect.notify(this, { changes: this.changes } satisfies PeerMessage);
    }
  }
}
