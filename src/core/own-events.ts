// The event types that Hookline publishes itself, and that applications therefore may not.

export const testEventType = "hookline.test";
export const failingAlertType = "endpoint.failing";
export const recoveredAlertType = "endpoint.recovered";

const auditTypes = [
  "audit.endpoint.created",
  "audit.endpoint.updated",
  "audit.endpoint.deleted",
  "audit.endpoint.secret_rotated",
  "audit.endpoint.failed_deliveries_retried",
  "audit.endpoint.backfilled",
  "audit.delivery.retried",
  "audit.api_key.created",
  "audit.api_key.revoked",
] as const;
export type AuditType = (typeof auditTypes)[number];

export const ownEventTypes: ReadonlySet<string> = new Set([
  testEventType,
  failingAlertType,
  recoveredAlertType,
  ...auditTypes,
]);

export const isAlertType = (type: string): boolean =>
  type === failingAlertType || type === recoveredAlertType;

export const isAuditType = (type: string): boolean => type.startsWith("audit.");
