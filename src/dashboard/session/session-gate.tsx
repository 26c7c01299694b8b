import { type ReactNode, useEffect, useState } from "react";
import { Provider } from "urql";
import { createApiClient } from "../api/client.ts";
import { Feed, FeedContext } from "../api/feed.ts";
import { useData } from "../api/hooks.ts";
import { unreachable } from "../api/problem.ts";
import { SessionDocument, type SessionQuery } from "../generated/operations.ts";
import { Loaded } from "../ui/feedback.tsx";
import type { Credentials } from "./credentials.ts";
import { SessionContext } from "./session.ts";

interface Props {
  credentials: Credentials;
  onSwitch(workspaceId: string): void;
  onSignOut(reason?: string): void;
  children: ReactNode;
}

const retryMs = 2000;

function refusalOf({ viewer, workspace }: SessionQuery, { workspaceId }: Credentials): string | undefined {
  if (viewer.role === "PUBLISHER") {
    return "This is a PUBLISHER key: it can publish events but view nothing. Use a key with another role.";
  }
  if (!workspace) return `There is no workspace ${workspaceId} that this key can reach.`;
}

function Admission({ credentials, onSwitch, onSignOut, children, feed }: Props & { feed: Feed }): ReactNode {
  const { key, workspaceId } = credentials;
  const loading = useData(SessionDocument, { workspaceId });
  const { data, problem } = loading;
  const isRefused =
    problem && ![unreachable, "UNAVAILABLE", "INTERNAL_SERVER_ERROR"].includes(`${problem.code}`);
  const refusal = isRefused ? problem.message : data && refusalOf(data, credentials);
  const followedId = refusal ? undefined : data?.workspace?.id;

  useEffect(() => {
    if (refusal) onSignOut(refusal);
  }, [refusal, onSignOut]);
  useEffect(() => {
    if (followedId) return feed.follow(key, followedId);
    const timer = setInterval(feed.refresh, retryMs);
    return () => clearInterval(timer);
  }, [feed, key, followedId]);

  if (refusal || !data?.workspace) {
    return (
      <main className="entrance">
        <Loaded from={loading}>{() => null}</Loaded>
      </main>
    );
  }
  const { viewer, workspace } = data;
  const session = {
    viewer,
    workspace,
    canEdit: viewer.role !== "VIEWER",
    isOperator: viewer.role === "OPERATOR",
    switchWorkspace: onSwitch,
    signOut: () => onSignOut(),
  };
  return <SessionContext value={session}>{children}</SessionContext>;
}

/** Shows its children once the server has accepted the key. Mount a new one for other credentials. */
export function SessionGate(props: Props): ReactNode {
  const [client] = useState(() => createApiClient(props.credentials.key, props.onSignOut));
  const [feed] = useState(() => new Feed());
  return (
    <Provider value={client}>
      <FeedContext value={feed}>
        <Admission {...props} feed={feed} />
      </FeedContext>
    </Provider>
  );
}
