import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useData, useMutate } from "../api/hooks.ts";
import {
  CreateEndpointDocument,
  type EndpointDetailFragment,
  EndpointDocument,
  type EndpointKind,
  UpdateEndpointDocument,
} from "../generated/operations.ts";
import { useSession } from "../session/session.ts";
import { Loaded } from "../ui/feedback.tsx";
import { Choice, FieldGroup, TextField } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Missing, Page } from "../ui/page.tsx";
import { ShownOnce } from "../ui/shown-once.tsx";
import { useAnnounce } from "../ui/toasts.tsx";
import { AdvancedOptions } from "./advanced-options.tsx";
import { readEndpointInput } from "./endpoint-input.ts";
import { EventPicker } from "./event-picker.tsx";
import { configFieldsOf, kinds, nameOf } from "./kinds.ts";

function EndpointFields({
  kind,
  endpoint,
}: {
  kind: EndpointKind;
  endpoint?: EndpointDetailFragment;
}): ReactNode {
  const { url } = kinds[kind];
  return (
    <>
      {url && <TextField name="url" inputMode="url" {...url} defaultValue={endpoint?.url ?? ""} />}
      <div className="columns">
        {configFieldsOf(kind).map(([name, text]) => (
          <TextField
            key={`${kind}.${name}`}
            name={`config.${name}`}
            {...text}
            {...(name === "botToken"
              ? { placeholder: endpoint && "Unchanged" }
              : { defaultValue: endpoint?.config[name] ?? "" })}
          />
        ))}
      </div>
      <TextField name="description" label="Description" optional defaultValue={endpoint?.description} />
      {kind !== "SIEM" && <EventPicker initial={endpoint?.events ?? []} />}
      <AdvancedOptions kind={kind} endpoint={endpoint} />
    </>
  );
}

export function NewEndpointPage(): ReactNode {
  const { workspace } = useSession();
  const mutate = useMutate();
  const [, navigate] = useLocation();
  const [kind, setKind] = useState<EndpointKind>("EVENT");
  const [created, setCreated] = useState<{ id: string; secret: string }>();
  const open = (id: string): void => navigate(`/endpoints/${id}`, { replace: true });

  async function submit(values: FormData): Promise<void> {
    const input = { workspaceId: workspace.id, kind, ...readEndpointInput(values, kind) };
    const { endpoint, secret } = (await mutate(CreateEndpointDocument, { input })).createEndpoint;
    if (secret) setCreated({ id: endpoint.id, secret });
    else open(endpoint.id);
  }

  return (
    <Page title={created ? "Endpoint created" : "Add endpoint"} back={["/endpoints", "Endpoints"]}>
      <div className="card padded stack narrow">
        {created ? (
          <ShownOnce label="Signing secret" secret={created.secret} onDone={() => open(created.id)}>
            <p className="muted">Your receiver uses it to check that each request comes from Hookline.</p>
          </ShownOnce>
        ) : (
          <Form submitLabel="Create endpoint" onSubmit={submit} onCancel={() => navigate("/endpoints")}>
            <FieldGroup label="Kind">
              <div className="choices boxed">
                {Object.entries(kinds).map(([value, { label, summary }]) => (
                  <Choice
                    key={value}
                    type="radio"
                    name="kind"
                    label={label}
                    hint={summary}
                    checked={value === kind}
                    onChange={() => setKind(value as EndpointKind)}
                  />
                ))}
              </div>
            </FieldGroup>
            <EndpointFields kind={kind} />
          </Form>
        )}
      </div>
    </Page>
  );
}

export function EditEndpointPage({ id }: { id: string }): ReactNode {
  const mutate = useMutate();
  const announce = useAnnounce();
  const [, navigate] = useLocation();
  const loading = useData(EndpointDocument, { id });
  const endpoint = loading.data?.endpoint;
  if (!endpoint) return <Loaded from={loading}>{() => <Missing what="endpoint" />}</Loaded>;
  const path = `/endpoints/${id}`;

  const submit = async (values: FormData): Promise<void> => {
    await mutate(UpdateEndpointDocument, { id, input: readEndpointInput(values, endpoint.kind) });
    announce("The endpoint was saved.");
    navigate(path);
  };
  return (
    <Page title="Edit endpoint" back={[path, nameOf(endpoint)]}>
      <div className="card padded narrow">
        <Form submitLabel="Save changes" onSubmit={submit} onCancel={() => navigate(path)}>
          <EndpointFields kind={endpoint.kind} endpoint={endpoint} />
        </Form>
      </div>
    </Page>
  );
}
