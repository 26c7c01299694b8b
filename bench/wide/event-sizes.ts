import { largeRecord, smallRecord } from "../load/events.ts";
import { BULK, warmDeliveryRate } from "../load/measure.ts";
import { megabytes, perSecond } from "../support/format.ts";
import type { Trial } from "./scenario.ts";

const SIZES = [
  { name: "100 B", record: smallRecord, events: 100_000, batching: BULK },
  { name: "200 kB", record: largeRecord, events: 2000, batching: { batchSize: 5, connections: 4 } },
];

export async function eventSizes(scenario: Trial): Promise<void> {
  for (const { name, record, events, batching } of SIZES) {
    await scenario.apart(async (trial) => {
      const hookline = await trial.start();
      const route = await trial.route(hookline, { endpoints: 8, record });
      const rate = await warmDeliveryRate(route, trial.scaled(events), batching);
      const volume = megabytes(rate * Buffer.byteLength(JSON.stringify(record(0))));
      const peak = megabytes(hookline.process.peakResidentBytes());
      trial.report(`${name} events`, `${perSecond(rate)}, ${volume}/s, peak memory ${peak}`);
    });
  }
}
