import { recover } from "../../deliveries/recovery.ts";
import type { Kit } from "../builder.ts";
import { rangeUpToNow } from "./arguments.ts";
import { payloadOf } from "./payloads.ts";

export function addDeliveryActions({ builder }: Kit): void {
  const RetryDeliveryPayload = payloadOf(builder, "RetryDeliveryPayload", "delivery", "Delivery");
  const CancelDeliveryPayload = payloadOf(builder, "CancelDeliveryPayload", "delivery", "Delivery");
  const SendTestEventPayload = payloadOf(builder, "SendTestEventPayload", "delivery", "Delivery");
  const RecoveryPayload = builder.objectRef<{ deliveryCount: number }>("RecoveryPayload").implement({
    fields: (t) => ({ deliveryCount: t.exposeInt("deliveryCount") }),
  });

  builder.mutationFields((t) => {
    const recoveryField = (batch: Parameters<typeof recover>[1]) =>
      t.field({
        type: RecoveryPayload,
        nullable: true,
        args: {
          endpointId: t.arg.id({ required: true }),
          since: t.arg({ type: "DateTime", required: true }),
          until: t.arg({ type: "DateTime" }),
        },
        async resolve(_, args, context) {
          const { store, clock } = context.services;
          const { id } = await context.get("workspace.edit", "ep", args.endpointId, "endpointId");
          const recovery = { actor: context.key(), endpointId: id, ...rangeUpToNow(args, clock.now()) };
          return { deliveryCount: await recover(store, batch, recovery) };
        },
      });

    return {
      retryDelivery: t.field({
        type: RetryDeliveryPayload,
        nullable: true,
        args: { id: t.arg.id({ required: true }) },
        async resolve(_, args, context) {
          const delivery = await context.get("workspace.edit", "dlv", args.id);
          return context.services.store.write("retryDelivery", context.key(), delivery);
        },
      }),
      cancelDelivery: t.field({
        type: CancelDeliveryPayload,
        nullable: true,
        args: { id: t.arg.id({ required: true }) },
        resolve: async (_, { id }, context) =>
          context.services.dispatcher.cancel(await context.get("workspace.edit", "dlv", id)),
      }),
      sendTestEvent: t.field({
        type: SendTestEventPayload,
        nullable: true,
        args: { endpointId: t.arg.id({ required: true }), type: t.arg.string() },
        async resolve(_, { endpointId, type }, context) {
          const { id } = await context.get("workspace.edit", "ep", endpointId, "endpointId");
          return context.services.catalogue.sendTest(id, type);
        },
      }),
      retryFailedDeliveries: recoveryField("retryFailedBatch"),
      backfillEndpoint: recoveryField("backfillBatch"),
    };
  });
}
