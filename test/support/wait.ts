import { vi } from "vitest";

/** Resolves with the first truthy value that `check` gives without throwing. */
export const until = (check, timeout = 20_000) =>
  vi.waitFor(
    async () => {
      const value = await check();
      if (!value) throw new Error(`Still waiting for: ${check}`);
      return value;
    },
    { timeout, interval: 10 },
  );
