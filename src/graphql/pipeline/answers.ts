import type { ExecutionResult, GraphQLFormattedError } from "graphql";
import type { Logger } from "pino";
import { RawJson, stringifyJson } from "../../core/json.ts";
import { type Budget, responseTooLarge } from "../budget.ts";
import { formatError } from "./errors.ts";

/** A result, ready for any transport. */
export interface Answer {
  json: string;
  /** Set if the operation was turned away before it ran. */
  refusal?: { errors: GraphQLFormattedError[]; status: number };
}

const maxErrors = 100;

export function refusal(causes: readonly unknown[], logger: Logger): Answer {
  const errors = causes.slice(0, maxErrors).map((cause) => formatError(cause, logger));
  return {
    json: JSON.stringify({ errors }),
    refusal: { errors, status: errors[0]?.extensions?.status as number },
  };
}

/** A result may refer to one long string many times over, so it is sized up before it is written out. */
export function textLength(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (value instanceof RawJson) return value.text.length;
  if (typeof value !== "object" || value === null) return 1;
  let length = 0;
  if (Array.isArray(value)) for (const item of value) length += textLength(item);
  else for (const key in value) length += key.length + textLength((value as Record<string, unknown>)[key]);
  return length;
}

export const failure = (error: Error, logger: Logger): Answer => ({
  json: JSON.stringify({ errors: [formatError(error, logger)], data: null }),
});

export function answer({ data, errors }: ExecutionResult, { most }: Budget, logger: Logger): Answer {
  if (textLength(data) <= most.bytes) {
    const json = stringifyJson({
      errors: errors?.slice(0, maxErrors).map((error) => formatError(error, logger)),
      data,
    });
    if (json.length * 3 <= most.bytes || Buffer.byteLength(json) <= most.bytes) return { json };
  }
  return failure(responseTooLarge(most), logger);
}
