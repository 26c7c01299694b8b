import { forbidden } from "../core/errors.ts";
import type { ApiKey, Role } from "../core/model.ts";

export type Permission = "workspace.view" | "workspace.edit" | "events.publish" | "server.manage";

const permissionsOf: Record<Role, readonly Permission[]> = {
  VIEWER: ["workspace.view"],
  PUBLISHER: ["events.publish"],
  ADMIN: ["workspace.view", "workspace.edit"],
  OWNER: ["workspace.view", "workspace.edit", "events.publish"],
  OPERATOR: ["workspace.view", "workspace.edit", "events.publish", "server.manage"],
};

export const can = (key: ApiKey, permission: Permission): boolean =>
  permissionsOf[key.role].includes(permission);

export function requirePermission(key: ApiKey, permission: Permission, field?: string): void {
  if (can(key, permission)) return;
  const needed = permission === "server.manage" ? "an OPERATOR key" : `the ${permission} permission`;
  throw forbidden(`This needs ${needed}, and the calling key's role is ${key.role}.`, field);
}

export const reaches = (key: ApiKey, workspaceId: number): boolean =>
  key.allWorkspaces || key.workspaceId === workspaceId;

/** A key may make or revoke only keys that could do no more than it can, anywhere or at any time. */
export function requireWithin(
  caller: ApiKey,
  other: Pick<ApiKey, "role" | "allWorkspaces" | "expiresAt">,
  hasInputFields: boolean,
): void {
  const refuse = (field: string, message: string): Error =>
    forbidden(message, hasInputFields ? field : undefined);
  if (!permissionsOf[other.role].every((permission) => can(caller, permission))) {
    throw refuse("role", `The ${other.role} role has permissions that the calling ${caller.role} key lacks.`);
  }
  if (other.allWorkspaces && !caller.allWorkspaces) {
    throw refuse("allWorkspaces", "That key reaches every workspace, and the calling key does not.");
  }
  if ((other.expiresAt ?? Number.POSITIVE_INFINITY) > (caller.expiresAt ?? Number.POSITIVE_INFINITY)) {
    throw refuse("expiresAt", "That key would outlive the calling key. Its expiresAt must be no later.");
  }
}
