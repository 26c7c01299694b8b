import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useData, useMutate } from "../api/hooks.ts";
import { CreateWorkspaceDocument, WorkspacesDocument } from "../generated/operations.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { Fold, TextField } from "../ui/fields.tsx";
import { Form, textOf } from "../ui/form.tsx";
import { useSession } from "./session.ts";

export function WorkspaceDialog({ onClose }: { onClose(): void }): ReactNode {
  const { workspace, switchWorkspace, isOperator } = useSession();
  const [search, setSearch] = useState("");
  const found = useData(WorkspacesDocument, { search });
  const mutate = useMutate();

  async function create(values: FormData): Promise<void> {
    const input = { name: textOf(values, "name"), externalId: textOf(values, "externalId") || null };
    switchWorkspace((await mutate(CreateWorkspaceDocument, { input })).createWorkspace.workspace.id);
  }

  return (
    <Dialog title="Switch workspace" onClose={onClose}>
      <TextField
        name="search"
        type="search"
        label="Find by name or id"
        onChange={(event) => setSearch(event.target.value)}
      />
      <Loaded from={found}>
        {({ workspaces }) => (
          <div className="menu">
            {workspaces.nodes.map(({ id, name, externalId }) => (
              <button
                key={id}
                type="button"
                onClick={() => (id === workspace.id ? onClose() : switchWorkspace(id))}
              >
                <span className="clip">{name}</span>
                {id === workspace.id && <Check role="img" aria-label="Current" aria-hidden={false} />}
                <code className="muted clip">{externalId ?? id}</code>
              </button>
            ))}
            {workspaces.nodes.length === 0 && <p className="muted">No workspace matches.</p>}
            {workspaces.pageInfo.hasNextPage && <p className="muted">There are more. Search to find them.</p>}
          </div>
        )}
      </Loaded>
      {isOperator && (
        <Fold title="New workspace">
          <Form submitLabel="Create workspace" onSubmit={create}>
            <TextField name="name" label="Name" />
            <TextField
              name="externalId"
              label="External id"
              optional
              hint="Your application's own id for it."
            />
          </Form>
        </Fold>
      )}
    </Dialog>
  );
}
