import { useEffect, useRef, useState } from "react";
import { type AnyVariables, type DocumentInput, type TypedDocumentNode, useClient, useQuery } from "urql";
import { useFeed, useFeedState } from "./feed.ts";
import { type Problem, toProblem } from "./problem.ts";

export interface Loading<Data> {
  /** The latest that arrived. It stays through a refetch, and through a failed one. */
  data: Data | undefined;
  problem: Problem | undefined;
}

interface Options {
  /** Refetch whenever deliveries change, and not only after an edit, a reconnection or a while. */
  live?: boolean;
  pause?: boolean;
}

export function useData<Data, Variables extends AnyVariables>(
  query: DocumentInput<Data, Variables>,
  variables: NoInfer<Variables>,
  { live = false, pause = false }: Options = {},
): Loading<Data> {
  const [{ data, error, fetching }, refetch] = useQuery<Data, AnyVariables>({ query, variables, pause });
  const version = useFeedState(({ changes, refreshes }) => refreshes + (live ? changes : 0));
  const fetchedVersion = useRef(version);
  useEffect(() => {
    // One request at a time, so a slow server is asked less often.
    if (fetching || version === fetchedVersion.current) return;
    fetchedVersion.current = version;
    if (!pause) refetch();
  }, [version, fetching, pause, refetch]);

  const [kept, keep] = useState(data);
  if (data && data !== kept) keep(data);
  return { data: data ?? kept, problem: error && toProblem(error) };
}

/** A mutation's one field is null only beside an error. */
type Payloads<Data> = { [Field in keyof Data]-?: NonNullable<Data[Field]> };

export type Mutate = <Data, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
) => Promise<Payloads<Data>>;

/** The function throws a Problem. Either way, the page refetches: a conflict means that it was out of date. */
export function useMutate(): Mutate {
  const client = useClient();
  const feed = useFeed();
  return async (mutation, variables) => {
    const { data, error } = await client.mutation(mutation, variables);
    feed.refresh();
    if (error) throw toProblem(error);
    return data as Payloads<NonNullable<typeof data>>;
  };
}
