import { PrismaPg } from "@prisma/adapter-pg";
import type { Parcels } from "./parcels.ts";

/** Prisma's adapter, with parcels delivered to it and to each of its transactions. */
export class PostgresAdapter extends PrismaPg {
  constructor(
    private readonly parcels: Parcels,
    ...args: ConstructorParameters<typeof PrismaPg>
  ) {
    super(...args);
  }

  override async connect(): ReturnType<PrismaPg["connect"]> {
    const adapter = this.parcels.deliverTo(await super.connect());
    const start = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (level) => this.parcels.deliverTo(await start(level));
    return adapter;
  }
}
