import { type PackedGroup, unpackGroup } from "../thread/packing.ts";
import { type BatchOutcome, publishBatches } from "./publish.ts";
import { recordResults } from "./record-results.ts";
import type { Transaction } from "./transaction.ts";

export interface GroupOutcome {
  batches: BatchOutcome[];
  refusedResultIds: number[];
}

/** Everything that arrived during the previous commit, in one transaction and one fsync. */
export async function commitGroup(tx: Transaction, packed: PackedGroup): Promise<GroupOutcome> {
  const { batches, results } = unpackGroup(packed);
  const workspaceIds = new Set<number>();
  for (const items of [...batches, results]) for (const item of items) workspaceIds.add(item.workspaceId);
  const routing = await tx.routing([...workspaceIds]);
  return {
    batches: await publishBatches(tx, batches, routing),
    refusedResultIds: await recordResults(tx, results, routing),
  };
}
