import { type ReactNode, useCallback, useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { type Credentials, storeCredentials, takeCredentials } from "../session/credentials.ts";
import { SessionGate } from "../session/session-gate.tsx";
import { SignIn } from "../session/sign-in.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Pages } from "./pages.tsx";
import { Sidebar } from "./sidebar.tsx";

// Anything else cannot be sent in a header.
const isPossibleKey = (key: string): boolean => /^[!-~]+$/.test(key);
const notAKey = "That is not an API key. A key is one word, such as hl_ followed by letters and digits.";

export function App(): ReactNode {
  const [credentials, setCredentials] = useState(takeCredentials);
  const [refusal, setRefusal] = useState<string>();
  const change = useCallback((next: Credentials | null, reason?: string) => {
    storeCredentials(next);
    setCredentials(next);
    setRefusal(reason);
  }, []);
  const signOut = useCallback((reason?: string) => change(null, reason), [change]);
  useEffect(() => {
    // A sign-in link that is opened in this tab does not reload it.
    const onHashChange = (): void => setCredentials(takeCredentials());
    addEventListener("hashchange", onHashChange);
    return () => removeEventListener("hashchange", onHashChange);
  }, []);

  if (!credentials || !isPossibleKey(credentials.key)) {
    return <SignIn refusal={credentials ? notAKey : refusal} onKey={(key) => change({ key })} />;
  }
  const switchTo = (workspaceId: string): void => {
    navigate(`/${location.pathname.split("/")[1]}`);
    change({ ...credentials, workspaceId });
  };
  return (
    <SessionGate
      key={JSON.stringify(credentials)}
      credentials={credentials}
      onSwitch={switchTo}
      onSignOut={signOut}
    >
      <Toasts>
        <div className="shell">
          <a className="skip button" href="#content">
            Skip to content
          </a>
          <Sidebar />
          <Pages />
        </div>
      </Toasts>
    </SessionGate>
  );
}
