import { conflict, notFound } from "../../core/errors.ts";
import { formatId } from "../../core/ids.ts";
import type { EndpointOptions, EventType } from "../../core/model.ts";
import type { Transaction } from "./transaction.ts";

/** Fields that are left out keep their stored values. */
export async function defineEventType(
  tx: Transaction,
  type: Partial<EventType> & { name: string },
): Promise<EventType> {
  return await tx.models.eventType.upsert({
    where: { name: type.name },
    update: type,
    create: {
      name: type.name,
      description: type.description ?? "",
      example: type.example ?? null,
      isCommon: type.isCommon ?? false,
    },
  });
}

export async function deleteEventType(tx: Transaction, name: string): Promise<void> {
  const candidates = await tx.models.endpoint.findMany({
    where: { deletedAt: null, options: { contains: `"${name}"` } },
    select: { id: true, options: true },
  });
  const user = candidates.find(({ options }) =>
    (JSON.parse(options) as EndpointOptions).events.includes(name),
  );
  if (user) throw conflict(`Endpoint ${formatId("ep", Number(user.id))} subscribes to ${name}.`, "name");
  const { count } = await tx.models.eventType.deleteMany({ where: { name } });
  if (count === 0) throw notFound(`event type ${name}`, "name");
}
