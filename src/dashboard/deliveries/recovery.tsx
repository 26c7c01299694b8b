import type { ReactNode } from "react";
import { useMutate } from "../api/hooks.ts";
import { Problem } from "../api/problem.ts";
import { useEndpointOptions } from "../endpoints/endpoint-options.ts";
import { BackfillDocument, RetryFailedDocument } from "../generated/operations.ts";
import { useSession } from "../session/session.ts";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { textOf } from "../ui/form.tsx";
import { countOf, dayMs, fromLocalInput, toLocalInput } from "../ui/format.ts";
import { useAnnounce } from "../ui/toasts.tsx";
import { useUrlState } from "../ui/url-state.ts";

const recoveries = [
  {
    title: "Retry failed",
    mutation: RetryFailedDocument,
    explanation: "Sends again every delivery to the endpoint that was created in this range and has failed.",
  },
  {
    title: "Backfill",
    mutation: BackfillDocument,
    explanation:
      "Sends the stored events of this range that match the endpoint but never went to it, as when it was paused or did not exist yet.",
  },
];

function EndpointField(): ReactNode {
  const options = useEndpointOptions();
  const filtered = useUrlState().get("endpoint");
  return (
    <SelectField
      key={options.length}
      name="endpointId"
      label="Endpoint"
      defaultValue={filtered}
      options={[["", "Choose…"], ...options]}
    />
  );
}

interface Props {
  recovery: (typeof recoveries)[number];
  endpointId: string | undefined;
  onClose(): void;
}

function RecoveryDialog({ recovery, onClose, ...given }: Props): ReactNode {
  const mutate = useMutate();
  const announce = useAnnounce();
  const url = useUrlState();
  async function submit(values: FormData): Promise<void> {
    const endpointId = given.endpointId ?? textOf(values, "endpointId");
    const [since, until] = ["since", "until"].map((name) => fromLocalInput(textOf(values, name)));
    if (!endpointId) throw new Problem("Choose an endpoint.", "endpointId");
    if (!since) throw new Problem("Give a date and a time.", "since");
    const { deliveryCount } = (await mutate(recovery.mutation, { endpointId, since, until })).recovery;
    announce(`${countOf(deliveryCount, "delivery", "deliveries")} queued.`);
  }
  return (
    <FormDialog title={recovery.title} submitLabel={recovery.title} onSubmit={submit} onClose={onClose}>
      <p className="muted">{recovery.explanation} It is safe to repeat.</p>
      {!given.endpointId && <EndpointField />}
      <div className="columns">
        <TextField
          name="since"
          label="From"
          type="datetime-local"
          defaultValue={toLocalInput(url.get("since") ?? Date.now() - dayMs)}
        />
        <TextField
          name="until"
          label="Until"
          type="datetime-local"
          defaultValue={toLocalInput(url.get("until") ?? "")}
          hint="Empty means the present."
        />
      </div>
    </FormDialog>
  );
}

export function RecoveryButtons({ endpointId }: { endpointId?: string }): ReactNode {
  if (!useSession().canEdit) return null;
  return recoveries.map((recovery) => (
    <DialogButton
      key={recovery.title}
      dialog={(onClose) => <RecoveryDialog {...{ recovery, endpointId, onClose }} />}
    >
      {recovery.title}
    </DialogButton>
  ));
}
