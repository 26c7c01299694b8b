import { type ErrorCode, HooklineError, messageOf } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";

interface Result<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: ErrorCode; field?: string } }[];
}

const timeoutMs = 60_000;

/** Calls the public API as any other client would. Numbers in answers keep every digit. */
export class ApiClient {
  readonly #url: URL;
  readonly #token: string;

  /** Takes the server's address, with or without `/graphql`. */
  constructor(url: string, token: string) {
    this.#url = new URL(url);
    this.#url.pathname = this.#url.pathname.replace(/(\/graphql)?\/*$/, "/graphql");
    this.#token = token;
  }

  /** Throws the API's first error, or UNAVAILABLE if no answer came. */
  async request<Data>(query: string, variables: object = {}): Promise<Data> {
    const { status, type, text } = await this.#post(JSON.stringify({ query, variables }));
    const { data, errors } = (type.includes("json") ? parseJson(text) : {}) as Result<Data>;
    const [error] = errors ?? [];
    if (error) {
      const { code = "INTERNAL_SERVER_ERROR", field } = error.extensions ?? {};
      throw new HooklineError(code, error.message, field);
    }
    if (data) return data;
    throw new HooklineError(
      status >= 500 ? "UNAVAILABLE" : "NOT_FOUND",
      `${this.#url} answered with HTTP ${status}, and not as Hookline's API does.`,
    );
  }

  async #post(body: string): Promise<{ status: number; type: string; text: string }> {
    try {
      const response = await fetch(this.#url, {
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Bearer ${this.#token}` },
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      const type = response.headers.get("content-type") ?? "";
      return { status: response.status, type, text: await response.text() };
    } catch (error) {
      const reason = messageOf((error as Error).cause ?? error) || "the connection failed";
      throw new HooklineError("UNAVAILABLE", `Cannot reach Hookline at ${this.#url}: ${reason}.`);
    }
  }
}
