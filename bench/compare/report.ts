import { milliseconds, perSecond, table, times, verdict } from "../support/format.ts";
import { median } from "../support/statistics.ts";
import { SYSTEMS, type SystemName } from "../systems/catalogue.ts";
import { DATABASES } from "../systems/hookline.ts";
import type { Figure, Run } from "./run-workload.ts";
import type { Workload } from "./workloads.ts";

export interface Result extends Run {
  workload: Workload;
  system: SystemName;
}

const PEERS: SystemName[] = ["bullmq", "graphile"];

function row(results: Result[], systems: SystemName[], workload: Workload, figure: Figure): string[] {
  const isRate = figure === "rate";
  const medianOf = (system: SystemName) =>
    median(
      results
        .filter((result) => result.workload === workload && result.system === system)
        .flatMap((result) => result.figures[figure] ?? []),
    );
  const peers = PEERS.map(medianOf).filter(Number.isFinite);
  const betterPeer = isRate ? Math.max(...peers) : Math.min(...peers);

  const cell = (system: SystemName) => {
    const value = medianOf(system);
    if (Number.isNaN(value)) return "failed";
    const text = isRate ? perSecond(value) : milliseconds(value);
    const database = DATABASES.find((name) => name === system);
    if (!database || peers.length === 0) return text;
    const ratio = value / betterPeer;
    const target = workload.targets[database];
    const outcome = verdict(isRate ? ratio >= target : ratio <= target);
    return `${text}, ${times(ratio)} (${isRate ? "≥" : "≤"} ${target}x: ${outcome})`;
  };
  return [isRate ? workload.title : `${workload.title}, ${figure}`, ...systems.map(cell)];
}

export function comparisonTable(results: Result[], systems: SystemName[], workloads: Workload[]): string {
  const rows = workloads.flatMap((workload) => {
    const figures: Figure[] = "perSecond" in workload.load ? ["p50", "p99"] : ["rate"];
    return figures.map((figure) => row(results, systems, workload, figure));
  });
  return table(["workload", ...systems.map((name) => SYSTEMS[name].title)], rows);
}
