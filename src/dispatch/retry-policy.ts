import { hourMs, secondMs } from "../core/clock.ts";

const maxJitter = 0.1;
const maxRetryAfterMs = hourMs;

/** How long to wait after a budget's `attempts`th failure, or null if the budget is spent. */
export function retryDelayMs(delaysSeconds: number[], attempts: number, retryAfterMs = 0): number | null {
  const delaySeconds = delaysSeconds[attempts - 1];
  if (delaySeconds === undefined) return null;
  const delayMs = delaySeconds * secondMs * (1 + Math.random() * maxJitter);
  return Math.round(Math.max(delayMs, Math.min(retryAfterMs, maxRetryAfterMs)));
}
