import { useData } from "../api/hooks.ts";
import { EndpointNamesDocument } from "../generated/operations.ts";
import { useSession } from "../session/session.ts";
import type { Options } from "../ui/fields.tsx";
import { nameOf } from "./kinds.ts";

/** The workspace's newest endpoints, for a drop-down. Any other has the same tools on its own page. */
export function useEndpointOptions(): Options {
  const { data } = useData(EndpointNamesDocument, { workspaceId: useSession().workspace.id });
  return data?.endpoints.nodes.map((endpoint) => [endpoint.id, nameOf(endpoint)]) ?? [];
}
