/** Attempts by latency bucket. Buckets grow by 10%, so a percentile is within about 5% of the truth. */
export type Histogram = Record<number, number>;

const logGrowth = Math.log(1.1);

export function addLatency(histogram: Histogram, latencyMs: number): void {
  const bucket = Math.round(Math.log1p(latencyMs) / logGrowth);
  histogram[bucket] = (histogram[bucket] ?? 0) + 1;
}

export function addHistogram(sum: Histogram, other: Histogram): void {
  for (const bucket in other) sum[bucket] = (sum[bucket] ?? 0) + (other[bucket] as number);
}

export const countOf = (histogram: Histogram): number =>
  Object.values(histogram).reduce((sum, count) => sum + count, 0);

export function percentileMs(histogram: Histogram, share: number): number | null {
  let rank = Math.ceil(countOf(histogram) * share);
  // Whole-number keys are listed in rising order.
  for (const [bucket, count] of Object.entries(histogram)) {
    rank -= count;
    if (rank <= 0) return Math.round(Math.expm1(Number(bucket) * logGrowth));
  }
  return null;
}
