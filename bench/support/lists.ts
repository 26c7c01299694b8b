export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The item at `index`, wrapping around the end. */
export function cycle<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new Error("Cannot pick from an empty list");
  return item;
}

/** Calls `work` for 0 to `count - 1`, with at most `concurrency` calls under way. */
export async function inParallel<T>(
  count: number,
  concurrency: number,
  work: (index: number) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const worker = async () => {
    while (next < count) {
      const index = next++;
      results[index] = await work(index);
    }
  };
  await Promise.all(range(concurrency).map(worker));
  return results;
}
