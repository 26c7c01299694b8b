import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { z } from "zod";
import { encryptionKeyBytes } from "../core/encryption.ts";
import { HooklineError } from "../core/errors.ts";
import { type Network, parseNetwork } from "../destinations/addresses.ts";
import type { DestinationSettings } from "../destinations/destination.ts";
import { defaultRedactedFields } from "../events/redaction.ts";
import type { DatabaseLocation } from "../store/location.ts";

export interface Settings extends DestinationSettings {
  database: DatabaseLocation;
  host: string;
  port: number;
  operatorKey: string | null;
  encryptionKey: Buffer | null;
  allowedNetworks: Network[];
  corsOrigins: string[];
  redactedFields: string[];
  retentionDays: number | null;
  logLevel: string;
}

export type Environment = Record<string, string | undefined>;

/** The process's environment, over a `.env` file in the working folder. */
export function readEnvironment(): Environment {
  const file = existsSync(".env") ? parseEnv(new TextDecoder().decode(readFileSync(".env"))) : {};
  return { ...file, ...process.env };
}

const postgresUrl = z.url({ protocol: /^postgres(ql)?$/ });
const httpUrl = z.url({ protocol: /^https?$/ });
const logLevels = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

const listOf =
  <T>(parseItem: (text: string) => T) =>
  (text: string): T[] =>
    text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(parseItem);

export function parseEncryptionKey(text: string): Buffer {
  const key = Buffer.from(z.base64().parse(text), "base64");
  z.literal(encryptionKeyBytes).parse(key.length);
  return key;
}

export function parseDatabaseUrl(text: string, listenUrl: string | null = null): DatabaseLocation {
  if (!/^file:./.test(text))
    return { kind: "postgres", url: postgresUrl.parse(text), listenUrl: listenUrl ?? text };
  return {
    kind: "sqlite",
    path: text.startsWith("file://") ? fileURLToPath(text) : resolve(text.slice("file:".length)),
  };
}

/** A bad value is never quoted in the error, since several settings are secret. */
export function parseSettings(env: Environment): Settings {
  function read<T, D>(name: string, takes: string, parse: (text: string) => T, byDefault: D): T | D {
    const text = env[name]?.trim();
    try {
      return text ? parse(text) : byDefault;
    } catch {
      throw new HooklineError("BAD_USER_INPUT", `${name} takes ${takes}.`);
    }
  }

  const listenUrl = read("HOOKLINE_LISTEN_URL", "a postgres:// URL", postgresUrl.parse, null);
  return {
    database: read(
      "DATABASE_URL",
      "file: and a path, such as file:./data/hookline.db, or a postgres:// URL",
      (text) => parseDatabaseUrl(text, listenUrl),
      parseDatabaseUrl("file:./data/hookline.db"),
    ),
    host: read("HOST", "an address or a host name", z.string().regex(/^[\w.:%-]+$/).parse, "127.0.0.1"),
    port: read(
      "PORT",
      "a whole number from 0 to 65535",
      z.coerce.number().int().min(0).max(65_535).parse,
      4000,
    ),
    operatorKey: read(
      "HOOKLINE_OPERATOR_KEY",
      "32 or more ASCII characters without spaces, such as the output of `openssl rand -hex 32`",
      z.string().regex(/^[!-~]{32,}$/).parse,
      null,
    ),
    encryptionKey: read(
      "HOOKLINE_ENCRYPTION_KEY",
      "32 bytes in base64, such as the output of `openssl rand -base64 32`",
      parseEncryptionKey,
      null,
    ),
    allowedNetworks: read(
      "HOOKLINE_ALLOW_NETWORKS",
      "comma-separated CIDR ranges, such as 127.0.0.0/8,::1/128",
      listOf(parseNetwork),
      [],
    ),
    corsOrigins: read(
      "HOOKLINE_CORS_ORIGINS",
      "comma-separated origins, such as https://app.example.com, or *",
      listOf((text) => (text === "*" ? text : new URL(httpUrl.parse(text)).origin)),
      [],
    ),
    brand: read(
      "HOOKLINE_BRAND",
      "one word of letters, digits and dashes for header names, such as Acme (but not Webhook)",
      z.string().regex(/^(?!webhook$)[a-z0-9][a-z0-9-]{0,39}$/i).parse,
      "Elido",
    ),
    redactedFields: read(
      "HOOKLINE_REDACT_FIELDS",
      "comma-separated key names",
      listOf(String),
      defaultRedactedFields,
    ),
    retentionDays: read(
      "HOOKLINE_RETENTION_DAYS",
      "a number of days above 0",
      z.coerce.number().positive().max(36_500).parse,
      null,
    ),
    telegramApiUrl: read(
      "HOOKLINE_TELEGRAM_API_URL",
      "an https:// URL",
      httpUrl.parse,
      "https://api.telegram.org",
    ),
    logLevel: read(
      "LOG_LEVEL",
      `one of ${logLevels.join(", ")}`,
      (text) => z.enum(logLevels).parse(text.toLowerCase()),
      "info",
    ),
  };
}
