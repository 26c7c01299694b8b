import { setTimeout as sleep } from "node:timers/promises";
import { Api } from "../test/support/api.ts";
import { encryptionKey, operatorKey, runCli } from "../test/support/hookline.ts";
import { until } from "../test/support/wait.ts";
import type { Random } from "./random.ts";

const patienceMs = 60_000;

/** A request whose outcome is unknown: the connection broke, or the server said to try again. */
const isUnanswered = (error): boolean => error instanceof TypeError || error.code === "UNAVAILABLE";

/** One `hookline serve` process, and its successors. */
export class Server {
  /** Set while it is serving. */
  api: Api | undefined;
  run: ReturnType<typeof runCli>;
  readonly #databaseUrl: string;

  constructor(databaseUrl: string) {
    this.#databaseUrl = databaseUrl;
  }

  launch(): void {
    this.run = runCli(["serve"], {
      env: {
        DATABASE_URL: this.#databaseUrl,
        PORT: "0",
        HOOKLINE_OPERATOR_KEY: operatorKey,
        HOOKLINE_ENCRYPTION_KEY: encryptionKey,
        HOOKLINE_ALLOW_NETWORKS: "127.0.0.1/32",
      },
    });
  }

  async start(): Promise<void> {
    this.launch();
    const findUrl = () => /Listening on (http[^"\s]+)/.exec(this.run.stdout)?.[1];
    await until(() => findUrl() || this.#hasEnded, patienceMs);
    this.checkAlive();
    this.api = new Api(findUrl(), operatorKey);
  }

  get #hasEnded(): boolean {
    return this.run.child.exitCode !== null || this.run.child.signalCode !== null;
  }

  checkAlive(): void {
    if (this.#hasEnded) throw new Error(`A server ended by itself: ${this.run.stderr}`);
  }

  async kill(): Promise<void> {
    this.checkAlive();
    this.api = undefined;
    await this.run.kill("SIGKILL");
  }
}

/** The servers on one database, as a client behind a load balancer sees them. */
export class Fleet {
  readonly servers: Server[];
  unanswered = 0;

  constructor(databaseUrl: string, processes: number) {
    this.servers = Array.from({ length: processes }, () => new Server(databaseUrl));
  }

  /** Repeats the action, each time on any live server, until it gets an answer. */
  async insist<T>(random: Random, action: (api: Api, server: Server) => Promise<T>): Promise<T> {
    // One draw however many tries it takes, so that the caller's later choices stay the same.
    let turn = random.between(0, this.servers.length - 1);
    let cause: unknown;
    for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(20)) {
      const server = this.servers[turn++ % this.servers.length];
      try {
        if (server.api) return await action(server.api, server);
      } catch (error) {
        if (!isUnanswered(error)) throw error;
        cause = error;
        this.unanswered++;
      }
    }
    throw new Error(`No server answered for ${patienceMs / 1000} seconds.`, { cause });
  }
}
