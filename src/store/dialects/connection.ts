import type { Db } from "../db.ts";

export interface Connection {
  /** Runs statements outside any transaction. */
  use<T>(work: (db: Db) => Promise<T>): Promise<T>;
  transaction<T>(work: (db: Db) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface ConnectionOptions {
  /** A server's writer also owns the file (SQLite) or listens to the other processes (PostgreSQL). */
  role: "server" | "reader" | "tool";
  processId: string;
  onStatement: () => void;
}

// A commit that fans out to a million deliveries takes seconds. Stalls are caught by the drivers' time-outs.
export const transactionOptions = { maxWait: 5000, timeout: 24 * 3600 * 1000 };
