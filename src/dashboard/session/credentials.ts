export interface Credentials {
  key: string;
  /** Absent for the key's own workspace. */
  workspaceId?: string;
}

// Session storage lasts through a reload and ends with the tab.
const storageName = "hookline";

export function storeCredentials(credentials: Credentials | null): void {
  if (credentials) sessionStorage.setItem(storageName, JSON.stringify(credentials));
  else sessionStorage.removeItem(storageName);
}

/** Those of a sign-in link, which leave the address bar here, or else the stored ones. */
export function takeCredentials(): Credentials | null {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const key = fragment.get("key");
  if (key !== null) {
    history.replaceState(null, "", location.pathname + location.search);
    storeCredentials({ key, workspaceId: fragment.get("workspace") || undefined });
  }
  return JSON.parse(sessionStorage.getItem(storageName) ?? "null");
}

export const signInLink = (key: string): string => `${location.origin}/#${new URLSearchParams({ key })}`;
