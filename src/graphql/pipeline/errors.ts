import { randomUUID } from "node:crypto";
import { GraphQLError, type GraphQLFormattedError } from "graphql";
import type { Logger } from "pino";
import { type ErrorCode, errorStatuses, HooklineError } from "../../core/errors.ts";

const maxMessageLength = 1000;

/** graphql-js quotes the input that it rejects, which may be a credential. */
export const withoutValues = (message: string): string =>
  message
    .replace(
      /(, found|cannot represent [\w -]*value:) ["[{].*?(; A DateTime.*)?$/s,
      (_, lead, reason = ".") => lead.replace(/, found|:/, "").concat(reason),
    )
    .replace(/^(Syntax Error: .*?String|Argument "\w+" has invalid value) .*/s, "$1.")
    .slice(0, maxMessageLength);

const extensionsOf = (code: ErrorCode, more?: object): Record<string, unknown> => ({
  code,
  status: errorStatuses[code],
  ...more,
});

const locationsOf = ({ nodes, locations }: GraphQLError): GraphQLFormattedError["locations"] =>
  nodes?.flatMap(({ loc }) => (loc ? [{ line: loc.startToken.line, column: loc.startToken.column }] : [])) ??
  locations;

/** Every error on every transport goes through here. What is not meant for the caller is logged and masked. */
export function formatError(error: unknown, logger: Logger): GraphQLFormattedError {
  const located = error instanceof GraphQLError ? error : undefined;
  const { path, originalError } = located ?? {};
  const locations = located && locationsOf(located);
  const cause = originalError ?? error;
  if (cause instanceof HooklineError) {
    if (cause.cause)
      logger.warn({ reason: cause.cause }, "A request failed because the database is not available");
    return {
      message: cause.message,
      locations,
      path,
      extensions: extensionsOf(cause.code, { field: cause.field }),
    };
  }
  if (cause instanceof GraphQLError) {
    return {
      message: withoutValues(cause.message),
      locations,
      path,
      extensions: extensionsOf("BAD_USER_INPUT"),
    };
  }
  const errorId = randomUUID();
  logger.error({ err: cause, errorId, path }, "A request failed");
  return {
    message: `Something went wrong on the server. Its log has the details under ${errorId}.`,
    locations,
    path,
    extensions: extensionsOf("INTERNAL_SERVER_ERROR", { errorId }),
  };
}
