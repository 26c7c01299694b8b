import type { Settings } from "../settings.ts";
import { reportFailure } from "../support/failure.ts";
import { progress } from "../support/format.ts";
import { cycle, range } from "../support/lists.ts";
import type { Scope } from "../support/scope.ts";
import { SYSTEMS } from "../systems/catalogue.ts";
import { comparisonTable, type Result } from "./report.ts";
import { runWorkload } from "./run-workload.ts";
import { WORKLOADS, type WorkloadName } from "./workloads.ts";

/** Runs each system afresh for each workload and round, in turns, so that drift hits all alike. */
export async function compare(scope: Scope, settings: Settings, names: WorkloadName[]): Promise<void> {
  const { systems, runs, commitDelayMs } = settings;
  const results: Result[] = [];
  for (const name of names) {
    const workload = WORKLOADS[name];
    for (const round of range(runs)) {
      for (const turn of range(systems.length)) {
        const system = cycle(systems, round + turn);
        const label = `${name} ${round + 1}/${runs} ${SYSTEMS[system].title}`;
        try {
          const run = await scope.within(async (inner) =>
            runWorkload(inner, settings, await SYSTEMS[system].start(inner, settings), workload),
          );
          results.push({ ...run, workload, system });
          progress(`${label}: ${run.summary}`);
        } catch (error) {
          reportFailure(label, error);
        }
      }
    }
  }
  const disk = commitDelayMs > 0 ? ` Every flush to disk takes ${commitDelayMs} ms longer.` : "";
  console.log(`\nMedian of ${runs}; ratios are to the better of the peers that ran.${disk}\n`);
  const workloads = names.map((name) => WORKLOADS[name]);
  console.log(comparisonTable(results, systems, workloads));
}
