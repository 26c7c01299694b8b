export const mebibyte = 1024 * 1024;

/** Every limit that a caller can meet. docs/settings.md lists them. */
export const limits = {
  requestBytes: 16 * mebibyte,
  responseBytes: 32 * mebibyte,
  /** Of a whole request; leaves room around an event's data. */
  requestDepth: 128,
  eventBytes: mebibyte,
  eventDepth: 64,
  batchEvents: 1000,
  typeLength: 128,
  /** Names, subjects, idempotency keys and external ids. */
  labelLength: 255,
  descriptionLength: 2000,
  urlLength: 4096,
  endpointsPerWorkspace: 1000,
  patternsPerEndpoint: 500,
  filtersPerEndpoint: 20,
  filterValueBytes: 16 * 1024,
  headersPerEndpoint: 20,
  headerValueLength: 4096,
  retryDelays: 20,
  retryDelaySeconds: 7 * 24 * 3600,
  graceSeconds: 365 * 24 * 3600,
  timeoutSeconds: 30,
  maxConcurrency: 512,
  maxPerSecond: 100_000,
  replyBytes: 4096,
  defaultPageSize: 25,
  pageSize: 250,
  totalCount: 100_000,
  statsBuckets: 10_080,
  queryDepth: 20,
  queryAliases: 100,
  queryFields: 1000,
  queryRows: 20_000,
  queryValues: 250_000,
  queryLookups: 200,
  /** Only publishing needs large input, so other callers get less room to keep the server busy. */
  publisherInput: { tokens: 250_000, jsonValues: Number.POSITIVE_INFINITY },
  otherInput: { tokens: 20_000, jsonValues: 100_000 },
  subscriptionsPerKey: 2000,
  /** Holds all that a full batch causes: each delivery made, then attempted. */
  subscriberBuffer: 2000,
} as const;

export const formatCount = (count: number): string => count.toLocaleString("en-US");
export const formatBytes = (bytes: number): string =>
  bytes >= mebibyte ? `${bytes / mebibyte} MiB` : `${bytes / 1024} KiB`;
