import type { Recovery, RecoveryStep } from "../store/commands/recovery.ts";
import type { Position } from "../store/paging.ts";
import type { Store } from "../store/store.ts";

/** Works through a time range one commit at a time, beside live traffic. Returns how many deliveries it armed. */
export async function recover(
  store: Store,
  batch: "retryFailedBatch" | "backfillBatch",
  recovery: Recovery,
): Promise<number> {
  let total = 0;
  let position: Position | null = null;
  do {
    const step: RecoveryStep = await store.write(batch, recovery, position);
    total += step.deliveryCount;
    position = step.next;
  } while (position !== null);
  return total;
}
