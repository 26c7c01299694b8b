import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

/** Owns the processes, sockets and folders of one measurement, and releases them newest first. */
export class Scope {
  private readonly cleanups: (() => unknown)[] = [];
  private closing: Promise<void> | undefined;

  constructor(private readonly parentDirectory: string) {}

  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  temporaryFolder(): string {
    const folder = mkdtempSync(join(this.parentDirectory, "hookline-bench-"));
    this.defer(() => rmSync(folder, { recursive: true, force: true }));
    // PostgreSQL may run as another user, who must reach what is inside.
    chmodSync(folder, 0o711);
    return folder;
  }

  /** Runs `work` in an inner scope that is released when it ends, or with this one. */
  async within<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
    // After an interrupt, the loops that are still running must not start more servers.
    if (this.closing) await this.closing.then(() => Promise.reject(new Error("Interrupted")));
    const inner = new Scope(this.parentDirectory);
    this.defer(() => inner.close());
    try {
      return await work(inner);
    } finally {
      await inner.close();
    }
  }

  close(): Promise<void> {
    this.closing ??= this.release();
    return this.closing;
  }

  private async release(): Promise<void> {
    while (this.cleanups.length > 0) {
      try {
        await this.cleanups.pop()?.();
      } catch (error) {
        console.error("Clean-up failed:", error);
      }
    }
  }
}
