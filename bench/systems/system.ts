import type { ServerProcess } from "../support/server-process.ts";
import type { Workspace } from "./api.ts";

/** A running sender with empty storage. */
export interface System {
  process: ServerProcess;
  api: { createWorkspace(): Promise<Workspace> };
}

export const answersReady = (port: number): Promise<boolean> =>
  fetch(`http://127.0.0.1:${port}/readyz`).then(
    async (response) => {
      await response.arrayBuffer();
      return response.ok;
    },
    () => false,
  );
