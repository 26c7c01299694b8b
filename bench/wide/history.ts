import { deliveryRate } from "../load/measure.ts";
import { reply } from "../load/receiver.ts";
import { type OpenRoute, openRoute } from "../load/route.ts";
import { cycle } from "../support/lists.ts";
import type { Scope } from "../support/scope.ts";
import type { HooklineApi, HooklineWorkspace } from "../systems/hookline-api.ts";

/** What a filter can ask for, by how much of the log matches it. */
export interface Landmarks {
  workspaceId: string;
  endpoints: Record<"busy" | "rare" | "unused", string>;
  types: Record<"common" | "rare" | "absent", string>;
  subjects: Record<"common" | "absent", string>;
  idempotencyKeys: Record<"oldest" | "absent", string>;
}

const RARE_TYPE = "link.rare";
const RARE_EVENTS = 30;
const SUBJECTS = 5000;
const WEEK_SECONDS = 604_800;

/**
 * One workspace's log, filled through the API. The only FAILED and PENDING deliveries, and the only events
 * of the rare type, are the oldest rows: a query that scans from the newest must pass all else to find them.
 */
export class History {
  /** When each step began, so that a time range can cover the same share of a small and a large log. */
  private readonly marks: number[] = [];

  private constructor(
    private readonly api: HooklineApi,
    private readonly route: OpenRoute,
    readonly landmarks: Landmarks,
    readonly startedAt: number,
  ) {}

  static async begin(scope: Scope, api: HooklineApi): Promise<History> {
    const startedAt = Date.now();
    const workspace = await api.createWorkspace();
    const rare = await History.addRareRows(scope, workspace);
    await api.settle(workspace.id, RARE_EVENTS);
    const route = await openRoute(scope, workspace, {
      endpoints: 8,
      fields: (serial) => ({ subject: `link:${serial % SUBJECTS}`, idempotencyKey: `change-${serial}` }),
    });
    const unused = await workspace.addEndpoint({
      url: route.receiver.url("unused"),
      events: ["link.absent"],
    });
    const landmarks = {
      workspaceId: workspace.id,
      endpoints: { busy: cycle(route.endpoints, 0).id, rare, unused: unused.id },
      types: { common: cycle(route.types, 0), rare: RARE_TYPE, absent: "link.absent" },
      subjects: { common: "link:7", absent: "link:none" },
      idempotencyKeys: { oldest: "change-0", absent: "change-none" },
    };
    return new History(api, route, landmarks, startedAt);
  }

  /** Gives the id of an endpoint whose few deliveries all failed. Another's stay pending. */
  private static async addRareRows(scope: Scope, workspace: HooklineWorkspace): Promise<string> {
    const route = await openRoute(scope, workspace, {
      endpoints: 2,
      isBroadcast: true,
      types: [RARE_TYPE],
      endpoint: (index) => ({ retryDelaysSeconds: index === 0 ? [] : [WEEK_SECONDS] }),
    });
    route.receiver.reply = reply("500 Internal Server Error");
    await deliveryRate(route, RARE_EVENTS);
    return cycle(route.endpoints, 0).id;
  }

  async growBy(steps: number, deliveriesEach: number): Promise<void> {
    for (let step = 0; step < steps; step++) {
      this.marks.push(Date.now());
      await deliveryRate(this.route, deliveriesEach);
    }
    await this.api.settle(this.landmarks.workspaceId, RARE_EVENTS);
  }

  /** The time at which this share of the common rows had been published. */
  timeAt(share: number): number {
    return this.marks[Math.round(share * this.marks.length)] ?? Date.now();
  }
}
