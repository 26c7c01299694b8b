// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work in a fresh clone.
// Arguments name further packages of this repository to install.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.js";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const folder of [".", ...process.argv.slice(2)]) {
  const cwd = join(root, folder);
  if (modifiedAt(join(cwd, "node_modules/.package-lock.json")) < modifiedAt(join(cwd, "package-lock.json"))) {
    console.error("Installing dependencies. Compiling SQLite can take a few minutes the first time.");
    run("npm ci --include=dev --loglevel=error", { cwd });
  }
}

const sources = ["src", "prisma", "schema"].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).map((file) => join(root, folder, file)),
);
const builtAt = modifiedAt(join(root, "dist/.built"));
if ([...sources, join(root, "package-lock.json")].some((path) => modifiedAt(path) > builtAt)) {
  console.error("Building Hookline.");
  run("node scripts/build.js");
}
