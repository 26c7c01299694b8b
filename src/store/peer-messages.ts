import type { Changes } from "../core/changes.ts";
import type { Delivery } from "../core/model.ts";
import type { Fault } from "./thread/faults.ts";

/** What the processes of a cluster tell each other. */
export type PeerMessage = { changes: Changes } | LaneMessage;

export type LaneMessage =
  | { releasedEndpointIds: number[] }
  /** That process has been given lanes. */
  | { newOwnerId: string }
  /** Only a lane's owner knows what is in flight, so it is asked to do the cancelling. */
  | { cancelRequest: { requestId: string; deliveryId: number; endpointId: number } }
  | { cancelReply: { requestId: string; outcome: Delivery | Fault } };
