import { readFileSync } from "node:fs";
import { Command, Option } from "commander";
import { HooklineError } from "../core/errors.ts";
import { roles } from "../core/model.ts";
import { numberBetween } from "./option-values.ts";

const { version, description } = JSON.parse(
  readFileSync(new URL("../../package.json", import.meta.url), "utf8"),
);
const program = new Command("hookline").version(version).description(description).showHelpAfterError();

// Each command loads its own code, so that the small ones start quickly.
program
  .command("serve")
  .description("run the API and deliver events; settings come from the environment or .env")
  .action(async () => (await import("./serve.ts")).serve());

program
  .command("demo")
  .description("try the dashboard on a throw-away database, with sample traffic and local receivers")
  .addOption(
    new Option("--port <port>", "the port to prefer")
      .env("PORT")
      .default(4000)
      .argParser(numberBetween(0, 65_535)),
  )
  .option("--rate <count>", "events to publish each second", numberBetween(1, 2000), 8)
  .option("--events <count>", "stop publishing after this many", numberBetween(0, 1_000_000), 30_000)
  .action(async (options) => (await import("./demo/demo.ts")).demo(options));

program
  .command("keys")
  .description("manage API keys directly in the database")
  .command("create")
  .description("make a key and print its token; works while the server runs")
  .addOption(
    new Option("--role <role>", `one of ${roles.join(", ")}`)
      .default("OPERATOR")
      .argParser((role) => role.toUpperCase()),
  )
  .option("--workspace <id>", "the workspace that it belongs to", "ws_0")
  .option("--name <name>", "what it is for", "Made on the command line")
  .option("--all-workspaces", "make it work in every workspace")
  .action(async (options) => (await import("./keys-create.ts")).createKey(options));

program
  .command("migrate-data")
  .description("copy a stopped SQLite installation (DATABASE_URL) into an empty PostgreSQL database")
  .requiredOption("--to <url>", "the postgres:// URL to copy to")
  .action(async (options) => (await import("./migrate-data.ts")).migrateData(options));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof HooklineError ? `hookline: ${error.message}` : error);
  process.exitCode = 1;
}
