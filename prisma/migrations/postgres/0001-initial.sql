CREATE TABLE "Setting" (
  "name" TEXT PRIMARY KEY,
  "value" TEXT NOT NULL
);

CREATE TABLE "Workspace" (
  "id" BIGINT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "externalId" TEXT UNIQUE,
  "searchText" TEXT NOT NULL,
  "routingVersion" INTEGER NOT NULL,
  "createdAt" BIGINT NOT NULL,
  "deletedAt" BIGINT
);
CREATE INDEX "Workspace_log" ON "Workspace" ("createdAt", "id");
CREATE INDEX "Workspace_deleted" ON "Workspace" ("deletedAt") WHERE "deletedAt" IS NOT NULL;

CREATE TABLE "ApiKey" (
  "id" BIGSERIAL PRIMARY KEY,
  "workspaceId" BIGINT NOT NULL,
  "name" TEXT NOT NULL,
  "role" TEXT NOT NULL,
  "allWorkspaces" BOOLEAN NOT NULL,
  "tokenHash" TEXT NOT NULL UNIQUE,
  "tokenHint" TEXT NOT NULL,
  "createdAt" BIGINT NOT NULL,
  "expiresAt" BIGINT,
  "revokedAt" BIGINT
);
CREATE INDEX "ApiKey_log" ON "ApiKey" ("workspaceId", "createdAt", "id");

CREATE TABLE "EventType" (
  "name" TEXT PRIMARY KEY,
  "description" TEXT NOT NULL,
  "example" TEXT,
  "isCommon" BOOLEAN NOT NULL
);

CREATE TABLE "Endpoint" (
  "id" BIGSERIAL PRIMARY KEY,
  "workspaceId" BIGINT NOT NULL,
  "kind" TEXT NOT NULL,
  "url" TEXT,
  "description" TEXT NOT NULL,
  "searchText" TEXT NOT NULL,
  "isActive" BOOLEAN NOT NULL,
  "options" TEXT NOT NULL,
  "credentials" TEXT NOT NULL,
  "secrets" TEXT,
  "previousSecretExpiresAt" BIGINT,
  "failingSince" BIGINT,
  "isAlerted" BOOLEAN NOT NULL,
  "failingAlertAt" BIGINT,
  "alertDueAt" BIGINT,
  "version" INTEGER NOT NULL,
  "createdAt" BIGINT NOT NULL,
  "updatedAt" BIGINT NOT NULL,
  "deletedAt" BIGINT
);
CREATE INDEX "Endpoint_log" ON "Endpoint" ("workspaceId", "createdAt", "id");
CREATE INDEX "Endpoint_deleted" ON "Endpoint" ("deletedAt") WHERE "deletedAt" IS NOT NULL;
CREATE INDEX "Endpoint_alert" ON "Endpoint" ("alertDueAt") WHERE "alertDueAt" IS NOT NULL;

CREATE TABLE "Event" (
  "id" BIGSERIAL PRIMARY KEY,
  "workspaceId" BIGINT NOT NULL,
  "type" TEXT COLLATE "C" NOT NULL,
  "subject" TEXT COLLATE "C",
  "idempotencyKey" TEXT COLLATE "C",
  "isTest" BOOLEAN NOT NULL,
  "redactedFields" TEXT,
  "createdAt" BIGINT NOT NULL,
  "bodyBytes" INTEGER NOT NULL,
  "body" TEXT NOT NULL
);
-- An expression, so that no planner can prefer it to the index of a filter.
CREATE INDEX "Event_log" ON "Event" (("workspaceId" + 0), "createdAt", "id");
CREATE INDEX "Event_type" ON "Event" ("workspaceId", "type", "createdAt", "id");
CREATE INDEX "Event_subject" ON "Event" ("workspaceId", "subject", "createdAt", "id") WHERE "subject" IS NOT NULL;
CREATE UNIQUE INDEX "Event_key" ON "Event" ("workspaceId", "idempotencyKey") WHERE "idempotencyKey" IS NOT NULL;

CREATE TABLE "Delivery" (
  "id" BIGSERIAL PRIMARY KEY,
  "eventId" BIGINT NOT NULL,
  "endpointId" BIGINT NOT NULL,
  "eventType" TEXT COLLATE "C" NOT NULL,
  "status" INTEGER NOT NULL,
  "retryAt" BIGINT,
  "attemptCount" INTEGER NOT NULL DEFAULT 0,
  "budgetStart" INTEGER NOT NULL DEFAULT 0,
  "createdAt" BIGINT NOT NULL,
  "rearmedAt" BIGINT,
  "completedAt" BIGINT,
  "isCancelled" BOOLEAN NOT NULL DEFAULT false,
  "startedAt" BIGINT,
  "latencyMs" INTEGER,
  "httpStatus" INTEGER,
  "failureReason" TEXT,
  "error" TEXT,
  "responseBody" TEXT
);
CREATE UNIQUE INDEX "Delivery_event" ON "Delivery" ("eventId", "endpointId");
CREATE INDEX "Delivery_status" ON "Delivery" ("endpointId", "status", "createdAt", "id");
CREATE INDEX "Delivery_type" ON "Delivery" ("endpointId", "eventType", "createdAt", "id");
CREATE INDEX "Delivery_lane" ON "Delivery" ("endpointId", "retryAt", "id") WHERE "retryAt" IS NOT NULL;

CREATE TABLE "Attempt" (
  "deliveryId" BIGINT NOT NULL,
  "number" INTEGER NOT NULL,
  "startedAt" BIGINT NOT NULL,
  "latencyMs" INTEGER NOT NULL,
  "httpStatus" INTEGER,
  "failureReason" TEXT,
  "error" TEXT,
  "responseBody" TEXT,
  PRIMARY KEY ("deliveryId", "number")
);

CREATE TABLE "Tally" (
  "id" BIGSERIAL PRIMARY KEY,
  "workspaceId" BIGINT NOT NULL,
  "endpointId" BIGINT NOT NULL,
  "start" BIGINT NOT NULL,
  "delivered" INTEGER NOT NULL,
  "failed" INTEGER NOT NULL,
  "latencies" TEXT NOT NULL,
  "lastSuccessAt" BIGINT NOT NULL
);
CREATE INDEX "Tally_endpoint" ON "Tally" ("workspaceId", "endpointId");

CREATE TABLE "Rollup" (
  "workspaceId" BIGINT NOT NULL,
  "endpointId" BIGINT NOT NULL,
  "spanMs" INTEGER NOT NULL,
  "start" BIGINT NOT NULL,
  "delivered" INTEGER NOT NULL,
  "failed" INTEGER NOT NULL,
  "latencies" TEXT NOT NULL,
  "lastSuccessAt" BIGINT NOT NULL,
  PRIMARY KEY ("workspaceId", "endpointId", "spanMs", "start")
);

-- Every finished delivery leaves a dead entry at the head of its lane, so vacuum ten times sooner than usual.
ALTER TABLE "Delivery" SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_analyze_scale_factor = 0.05);

-- The running processes, and the lanes that each of them owns. Times are the database's own.
CREATE TABLE "Process" (
  "id" TEXT PRIMARY KEY,
  "expiresAt" TIMESTAMPTZ NOT NULL
);

CREATE TABLE "Lease" (
  "endpointId" BIGINT PRIMARY KEY,
  "processId" TEXT NOT NULL,
  "expiresAt" TIMESTAMPTZ NOT NULL
) WITH (fillfactor = 50);
