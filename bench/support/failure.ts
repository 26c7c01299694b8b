/** One failed measurement should not cost the others: it is reported, and the exit code remembers it. */
export function reportFailure(what: string, error: unknown): void {
  console.error(`${what} FAILED: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
