import { type ReactNode, useState } from "react";
import { useMutate } from "../api/hooks.ts";
import {
  CreateKeyDocument,
  type CreateKeyMutation,
  type KeyRowFragment,
  RevokeKeyDocument,
  type Role,
} from "../generated/operations.ts";
import { signInLink } from "../session/credentials.ts";
import { useSession } from "../session/session.ts";
import { CodeBlock } from "../ui/code.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { Form, textOf } from "../ui/form.tsx";
import { capitalise, dayMs, hourMs } from "../ui/format.ts";
import { ShownOnce } from "../ui/shown-once.tsx";
import { endOf, roleSummaries, rolesWithin } from "./roles.ts";

const lifetimes = [
  [hourMs, "In 1 hour"],
  [dayMs, "In 24 hours"],
  [30 * dayMs, "In 30 days"],
  [365 * dayMs, "In a year"],
] as const;

// Keys that work in every workspace belong to this one.
const operatorWorkspaceId = "ws_0";

export function CreateKeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const { viewer, workspace } = useSession();
  const mutate = useMutate();
  const [created, setCreated] = useState<CreateKeyMutation["createApiKey"]>();
  const roles = rolesWithin[viewer.role].filter(
    (role) => role !== "OPERATOR" || workspace.id === operatorWorkspaceId,
  );

  async function submit(values: FormData): Promise<void> {
    const lifetimeMs = Number(values.get("expiresAt"));
    const input = {
      workspaceId: workspace.id,
      name: textOf(values, "name"),
      role: values.get("role") as Role,
      expiresAt: lifetimeMs ? new Date(Date.now() + lifetimeMs).toISOString() : viewer.expiresAt,
    };
    setCreated((await mutate(CreateKeyDocument, { input })).createApiKey);
  }

  return (
    <Dialog title="Create API key" onClose={onClose}>
      {created ? (
        <ShownOnce label="API key" secret={created.token} onDone={onClose}>
          {created.apiKey.role !== "PUBLISHER" && (
            <CodeBlock label="Sign-in link" text={signInLink(created.token)} />
          )}
        </ShownOnce>
      ) : (
        <Form submitLabel="Create" onSubmit={submit} onCancel={onClose}>
          <TextField name="name" label="Name" placeholder="What it is for" />
          <SelectField
            name="role"
            label="Role"
            options={roles.map((role) => [role, `${capitalise(role)}: ${roleSummaries[role]}`])}
          />
          <SelectField
            name="expiresAt"
            label="Expires"
            options={[
              ["", viewer.expiresAt ? "When your own key does" : "Never"],
              ...lifetimes.filter(([ms]) => Date.now() + ms < endOf(viewer)),
            ]}
          />
        </Form>
      )}
    </Dialog>
  );
}

export function RevokeKeyDialog({
  apiKey: { id, name },
  onClose,
}: {
  apiKey: KeyRowFragment;
  onClose(): void;
}): ReactNode {
  const { viewer } = useSession();
  const mutate = useMutate();
  return (
    <FormDialog
      title="Revoke this key?"
      submitLabel="Revoke key"
      isDangerous
      onSubmit={() => mutate(RevokeKeyDocument, { id })}
      onClose={onClose}
    >
      <p>
        <strong>{name}</strong> stops working at once, for good.{" "}
        {id === viewer.id && "It is the key that you are signed in with."}
      </p>
    </FormDialog>
  );
}
