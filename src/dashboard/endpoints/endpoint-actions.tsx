import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useData, useMutate } from "../api/hooks.ts";
import {
  CatalogueDocument,
  DeleteEndpointDocument,
  type EndpointDetailFragment,
  RotateSecretDocument,
  type RotateSecretMutation,
  SendTestDocument,
  UpdateEndpointDocument,
} from "../generated/operations.ts";
import { Dialog, DialogButton, FormDialog } from "../ui/dialog.tsx";
import { Choice, type Options, SelectField } from "../ui/fields.tsx";
import { Form, textOf } from "../ui/form.tsx";
import { countOf } from "../ui/format.ts";
import { ShownOnce } from "../ui/shown-once.tsx";
import { Time } from "../ui/time.tsx";
import { ActionButton, useAnnounce } from "../ui/toasts.tsx";
import { kinds, nameOf } from "./kinds.ts";

interface Props {
  endpoint: EndpointDetailFragment;
  onClose(): void;
}

function SendTestDialog({ endpoint, onClose }: Props): ReactNode {
  const mutate = useMutate();
  const announce = useAnnounce();
  const types: Options =
    useData(CatalogueDocument, {}).data?.eventTypes.map(({ name }) => [name, name]) ?? [];
  async function submit(values: FormData): Promise<void> {
    const sent = await mutate(SendTestDocument, {
      endpointId: endpoint.id,
      type: textOf(values, "type") || null,
    });
    announce(`The test is on its way as ${sent.sendTestEvent.delivery.id}.`);
  }
  return (
    <FormDialog title="Send a test event" submitLabel="Send" onSubmit={submit} onClose={onClose}>
      <SelectField
        name="type"
        label="Event type"
        options={[["", "hookline.test"], ...types]}
        hint="The type's example goes to this endpoint alone, whatever its filters."
      />
    </FormDialog>
  );
}

const gracePeriods: Options = [
  [7 * 86_400, "In 7 days"],
  [86_400, "In 24 hours"],
  [3600, "In 1 hour"],
  [0, "At once, because it has leaked"],
];

function RotateDialog({ endpoint, onClose }: Props): ReactNode {
  const mutate = useMutate();
  const [rotated, setRotated] = useState<RotateSecretMutation["rotateEndpointSecret"]>();
  async function submit(values: FormData): Promise<void> {
    const rotation = {
      graceSeconds: Number(values.get("graceSeconds")),
      keepPrevious: values.has("keepPrevious"),
    };
    setRotated((await mutate(RotateSecretDocument, { id: endpoint.id, ...rotation })).rotateEndpointSecret);
  }
  const oldSecretEnd = rotated?.endpoint.previousSecretExpiresAt;
  return (
    <Dialog title="Rotate the signing secret" onClose={onClose}>
      {rotated ? (
        <ShownOnce label="Signing secret" secret={rotated.secret} onDone={onClose}>
          {oldSecretEnd ? (
            <p>
              The old secret also signs until <Time at={oldSecretEnd} />.
            </p>
          ) : (
            <p>The old secret has ended.</p>
          )}
        </ShownOnce>
      ) : (
        <Form submitLabel="Rotate" onSubmit={submit} onCancel={onClose}>
          <SelectField
            name="graceSeconds"
            label="The old secret ends"
            options={gracePeriods}
            hint="Until then requests carry both signatures, so the receiver can change over at any time."
          />
          {endpoint.previousSecretExpiresAt && (
            <Choice
              name="keepPrevious"
              label="I lost the secret from the last rotation"
              hint="Discards that one, and keeps the one before it, which the receiver still has."
            />
          )}
        </Form>
      )}
    </Dialog>
  );
}

function DeleteDialog({ endpoint, onClose }: Props): ReactNode {
  const mutate = useMutate();
  const announce = useAnnounce();
  const [, navigate] = useLocation();
  async function submit(): Promise<void> {
    await mutate(DeleteEndpointDocument, { id: endpoint.id });
    announce("The endpoint was deleted.");
    navigate("/endpoints", { replace: true });
  }
  return (
    <FormDialog
      title="Delete this endpoint?"
      submitLabel="Delete endpoint"
      isDangerous
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        <strong>{nameOf(endpoint)}</strong> goes for good, with its log and{" "}
        {countOf(endpoint.pendingCount, "pending delivery", "pending deliveries")}. To stop it for a while,
        pause it instead.
      </p>
    </FormDialog>
  );
}

export function EndpointActions({ endpoint }: Pick<Props, "endpoint">): ReactNode {
  const mutate = useMutate();
  const { id, isActive } = endpoint;
  async function toggle(): Promise<string> {
    await mutate(UpdateEndpointDocument, { id, input: { isActive: !isActive } });
    return isActive
      ? "Paused. It gets no new deliveries, and its pending ones wait."
      : "Resumed. Backfill sends what it missed.";
  }
  return (
    <>
      <DialogButton className="primary" dialog={(onClose) => <SendTestDialog {...{ endpoint, onClose }} />}>
        Send test
      </DialogButton>
      <Link className="button" href={`/endpoints/${id}/edit`}>
        Edit
      </Link>
      <ActionButton action={toggle}>{isActive ? "Pause" : "Resume"}</ActionButton>
      {kinds[endpoint.kind].isSigned && (
        <DialogButton dialog={(onClose) => <RotateDialog {...{ endpoint, onClose }} />}>
          Rotate secret
        </DialogButton>
      )}
      <DialogButton dialog={(onClose) => <DeleteDialog {...{ endpoint, onClose }} />}>Delete</DialogButton>
    </>
  );
}
