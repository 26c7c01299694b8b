import { Client, type ExecutionResult, mapExchange, subscriptionExchange } from "urql";
import { parseExactJson } from "./exact-json.ts";
import { toProblem } from "./problem.ts";

// A query that hangs would hold back every later refetch. Mutations, such as a backfill, may take long.
const queryTimeoutMs = 30_000;

async function post(key: string, request: object, signal: AbortSignal | null): Promise<ExecutionResult> {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: {
      accept: "application/json",
      "content-type": "application/json",
      authorization: `Bearer ${key}`,
    },
    body: JSON.stringify(request),
    signal,
  });
  return parseExactJson(await response.text()) as ExecutionResult;
}

/** It has no cache, since every page is live. urql's own fetch exchange would round large numbers. */
export function createApiClient(key: string, onKeyRefused: (reason: string) => void): Client {
  const watchKey = mapExchange({
    onError(error) {
      const { code, message } = toProblem(error);
      if (code === "UNAUTHENTICATED") onKeyRefused(message);
    },
  });
  const send = subscriptionExchange({
    enableAllOperations: true,
    forwardSubscription: (request, { kind }) => ({
      subscribe(sink) {
        post(key, request, kind === "query" ? AbortSignal.timeout(queryTimeoutMs) : null).then((result) => {
          sink.next(result);
          sink.complete();
        }, sink.error);
        return { unsubscribe() {} };
      },
    }),
  });
  return new Client({ url: "/graphql", exchanges: [watchKey, send] });
}
