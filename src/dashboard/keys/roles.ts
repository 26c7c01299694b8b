// Mirrors the server's rule on which keys a key may make or revoke, only so as to hide what would be refused.
import type { Role } from "../generated/operations.ts";
import type { Session } from "../session/session.ts";

type Powers = Pick<Session["viewer"], "role" | "allWorkspaces" | "expiresAt">;

export const roleSummaries: Record<Role, string> = {
  VIEWER: "reads endpoints and logs",
  PUBLISHER: "publishes events, and nothing else",
  ADMIN: "manages endpoints, retries and keys",
  OWNER: "an admin that also publishes",
  OPERATOR: "everything, in every workspace",
};

export const rolesWithin: Record<Role, Role[]> = {
  VIEWER: [],
  PUBLISHER: [],
  ADMIN: ["VIEWER", "ADMIN"],
  OWNER: ["VIEWER", "PUBLISHER", "ADMIN", "OWNER"],
  OPERATOR: ["VIEWER", "PUBLISHER", "ADMIN", "OWNER", "OPERATOR"],
};

export const endOf = ({ expiresAt }: Powers): number =>
  expiresAt ? Date.parse(expiresAt) : Number.POSITIVE_INFINITY;

export const canRevoke = (viewer: Powers, key: Powers): boolean =>
  rolesWithin[viewer.role].includes(key.role) &&
  (viewer.allWorkspaces || !key.allWorkspaces) &&
  endOf(key) <= endOf(viewer);
