import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "..");

/** Runs a shell command with the project's tools on PATH, and ends this process if it fails. */
export function run(command, { cwd = root, env = {} } = {}) {
  const PATH = `${join(root, "node_modules", ".bin")}${delimiter}${process.env.PATH}`;
  const { status } = spawnSync(command, {
    cwd,
    shell: true,
    // Standard output is left to the program that is being built.
    stdio: ["ignore", process.stderr, process.stderr],
    env: { ...process.env, PATH, ...env },
  });
  if (status !== 0) process.exit(status ?? 1);
}
