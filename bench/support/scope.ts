import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

/** Owns the processes, sockets and folders of one measurement, and releases them newest first. */
export class Scope {
  private readonly cleanups: (() => unknown)[] = [];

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
    const inner = new Scope(this.parentDirectory);
    this.defer(() => inner.close());
    try {
      return await work(inner);
    } finally {
      await inner.close();
    }
  }

  async close(): Promise<void> {
    while (this.cleanups.length > 0) {
      try {
        await this.cleanups.pop()?.();
      } catch (error) {
        console.error("Clean-up failed:", error);
      }
    }
  }
}
