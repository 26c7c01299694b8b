// Checks for tools, which work on an existing installation and never make or migrate one.
import { existsSync } from "node:fs";
import { conflict } from "../core/errors.ts";
import { type DatabaseLocation, describeLocation } from "./location.ts";

const noInstallation = (location: DatabaseLocation): Error =>
  conflict(
    `There is no Hookline database at ${describeLocation(location)}. Check DATABASE_URL, or start the server once.`,
  );

export function requireFile(location: DatabaseLocation): void {
  if (location.kind === "sqlite" && !existsSync(location.path)) throw noInstallation(location);
}

export function requireCurrent(
  state: { applied: string[]; missing: string[] },
  location: DatabaseLocation,
): void {
  if (state.applied.length === 0) throw noInstallation(location);
  if (state.missing.length > 0)
    throw conflict("The database is from an older release. Start the server once to migrate it.");
}
