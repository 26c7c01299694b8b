import type { CancelTimer, Clock } from "./clock.ts";

export interface Repeater {
  /** Runs the task now, or again as soon as the run under way ends. */
  wake(): void;
  /** Resolves when the run under way, if any, has ended. */
  stop(): Promise<void>;
}

/** Runs a task at once and then after each pause, never twice at a time. Long tasks should heed the signal. */
export function repeat(
  clock: Clock,
  pauseMs: number,
  task: (signal: AbortSignal) => Promise<void>,
  onError: (error: unknown) => void,
): Repeater {
  const stopping = new AbortController();
  let running: Promise<void> | undefined;
  let isWanted = false;
  let cancelTimer: CancelTimer | undefined;

  async function run(): Promise<void> {
    while (isWanted && !stopping.signal.aborted) {
      isWanted = false;
      // The pause is counted from the start, so that it also passes while the task runs.
      cancelTimer?.();
      cancelTimer = clock.after(pauseMs, wake);
      await task(stopping.signal).catch(onError);
    }
    running = undefined;
  }

  function wake(): void {
    if (stopping.signal.aborted) return;
    isWanted = true;
    running ??= run();
  }

  wake();
  return {
    wake,
    async stop() {
      stopping.abort();
      cancelTimer?.();
      await running;
    },
  };
}
