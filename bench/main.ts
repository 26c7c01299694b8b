import { statfsSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, Command, InvalidArgumentError } from "commander";
import { compare } from "./compare/compare.ts";
import { WORKLOAD_NAMES, type WorkloadName } from "./compare/workloads.ts";
import type { Settings } from "./settings.ts";
import { Scope } from "./support/scope.ts";
import { availableSystems, SYSTEM_NAMES } from "./systems/catalogue.ts";
import { goWide, SCENARIO_NAMES, type ScenarioName } from "./wide/wide.ts";

const TMPFS = 0x01021994;
const BUILT_COMMAND = fileURLToPath(new URL("../dist/cli/hookline.cjs", import.meta.url));

/** npm runs this in bench/, but paths on the command line are the caller's. */
const callerPath = (path: string) => resolve(process.env.INIT_CWD ?? "", path);

const listOf =
  <T extends string>(choices: readonly T[]) =>
  (text: string): T[] =>
    text.split(",").map((item) => {
      const choice = choices.find((name) => name === item.trim());
      if (!choice) throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
      return choice;
    });

function positive(text: string): number {
  const value = Number(text);
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}

/** Without a folder of their own, profiles would be removed with Hookline's working folder. */
const nodeFlags = (text: string) => [
  `--diagnostic-dir=${callerPath(".")}`,
  ...text.split(" ").filter(Boolean),
];

const program = new Command("npm run bench --")
  .configureHelp({ showGlobalOptions: true })
  .option("--systems <names>", "which to run, comma-separated", listOf(SYSTEM_NAMES), [...SYSTEM_NAMES])
  .option("--runs <count>", "runs to take the median of", (text) => Math.ceil(positive(text)), 3)
  .option("--scale <factor>", "multiplies every count and duration", positive, 1)
  .option("--hookline <path>", "the built command", callerPath, BUILT_COMMAND)
  .option("--node-flags <flags>", 'for Hookline\'s process, such as "--cpu-prof"', nodeFlags, [])
  .option("--commit-delay-ms <ms>", "added to every system's flushes to disk", positive, 0)
  .option("--data-directory <path>", "for temporary data, on a real disk", callerPath, tmpdir());

async function run(work: (scope: Scope, settings: Settings) => Promise<void>): Promise<void> {
  const chosen = program.opts<Settings>();
  if (statfsSync(chosen.dataDirectory).type === TMPFS) {
    program.error(`${chosen.dataDirectory} is in memory, where commits are free. Set --data-directory.`);
  }
  const settings = { ...chosen, systems: availableSystems(chosen) };
  if (settings.systems.length === 0) program.error("None of the chosen systems can run.");

  const scope = new Scope(settings.dataDirectory);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => void scope.close().then(() => process.exit(1)));
  }
  console.log(
    `Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, scale ${settings.scale}`,
  );
  await work(scope, settings).finally(() => scope.close());
}

program
  .command("compare", { isDefault: true })
  .description("Hookline beside BullMQ, graphile-worker and a sender with no storage")
  .option("--workloads <names>", "which to run, comma-separated", listOf(WORKLOAD_NAMES), WORKLOAD_NAMES)
  .action(({ workloads }: { workloads: WorkloadName[] }) =>
    run((scope, settings) => compare(scope, settings, workloads)),
  );

program
  .command("wide")
  .description("Hookline's features, large databases and bad days, each beside its target")
  .addArgument(new Argument("[scenarios...]", "all of them if none is named").choices(SCENARIO_NAMES))
  .action((names: ScenarioName[]) =>
    run((scope, settings) => goWide(scope, settings, names.length > 0 ? names : SCENARIO_NAMES)),
  );

await program.parseAsync();
