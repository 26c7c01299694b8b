import type { DeliveryChange, FeedFilter } from "../../deliveries/live-feed.ts";
import type { Kit } from "../builder.ts";

/** What the field's `subscribe` gives the pipeline, which follows the feed and executes changes in batches. */
export interface FeedRequest extends AsyncIterable<DeliveryChange> {
  filter: FeedFilter;
}

export function addDeliveryChanges({ builder, deliveryStatus }: Kit): void {
  const DeliveryStatusChange = builder.objectRef<DeliveryChange>("DeliveryStatusChange").implement({
    fields: (t) => ({
      status: t.field({ type: deliveryStatus, resolve: ({ delivery }) => delivery.status }),
      delivery: t.expose("delivery", { type: "Delivery" }),
      skipped: t.exposeInt("skipped"),
    }),
  });

  builder.subscriptionField("deliveryStatusChanged", (t) =>
    t.field({
      type: DeliveryStatusChange,
      args: { workspaceId: t.arg.id(), endpointId: t.arg.id(), statuses: t.arg({ type: [deliveryStatus] }) },
      async subscribe(_, { workspaceId, endpointId, statuses }, context): Promise<FeedRequest> {
        const scope = await context.scope(workspaceId, endpointId, "endpointId");
        return { filter: { ...scope, statuses: statuses ?? null }, async *[Symbol.asyncIterator]() {} };
      },
      resolve: (change) => change,
    }),
  );
}
