import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EndpointDetailFragment, EndpointKind } from "../generated/operations.ts";
import { Choice, FieldGroup, Fold, SelectField, TextField } from "../ui/fields.tsx";
import { useFieldError } from "../ui/form.tsx";
import { filterValueText, operators } from "./endpoint-input.ts";

interface RowsProps<Item> {
  name: string;
  label: string;
  noun: string;
  hint: string;
  initial: Item[] | undefined;
  /** `item` is undefined in a row that the user added. */
  children(path: string, item: Item | undefined): ReactNode;
}

function Rows<Item>({ name, label, noun, hint, initial = [], children }: RowsProps<Item>): ReactNode {
  const [rows, setRows] = useState<{ key: number; item?: Item }[]>(
    initial.map((item, key) => ({ key, item })),
  );
  const add = (): void => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1 }]);
  return (
    <FieldGroup label={label} hint={hint} error={useFieldError(name, { hasOwnParts: true })}>
      {rows.map((row, index) => (
        <div key={row.key} className="field-row">
          {children(`${name}.${index}`, row.item)}
          <button
            type="button"
            className="button quiet"
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => setRows(rows.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <button type="button" className="button small" onClick={add}>
        <Plus />
        Add {noun}
      </button>
    </FieldGroup>
  );
}

export function AdvancedOptions({
  kind,
  endpoint,
}: {
  kind: EndpointKind;
  endpoint?: EndpointDetailFragment;
}): ReactNode {
  const takesEverything = kind === "SIEM";
  return (
    <Fold title="Advanced options">
      <Rows
        name="headers"
        label="Headers"
        noun="header"
        hint="Sent with each request. Their values cannot be read back."
        initial={endpoint?.headerNames}
      >
        {(path, name) => (
          <>
            <TextField name={`${path}.name`} label="Header name" defaultValue={name} />
            <TextField name={`${path}.value`} label="Header value" placeholder={name && "Unchanged"} />
          </>
        )}
      </Rows>
      {!takesEverything && (
        <Rows
          name="filters"
          label="Filters"
          noun="filter"
          hint="An event's data must meet them all. A value is JSON, or else plain text."
          initial={endpoint?.filters}
        >
          {(path, filter) => (
            <>
              <TextField
                name={`${path}.path`}
                label="Path"
                placeholder="owner.id"
                defaultValue={filter?.path}
              />
              <SelectField
                name={`${path}.operator`}
                label="Comparison"
                options={Object.entries(operators)}
                defaultValue={filter?.operator}
              />
              <TextField
                name={`${path}.value`}
                label="Compared with"
                defaultValue={filter && filterValueText(filter)}
              />
            </>
          )}
        </Rows>
      )}
      <div className="columns">
        <TextField
          name="retryDelaysSeconds"
          label="Retry delays"
          hint="Seconds before each retry. Empty means no retries."
          defaultValue={endpoint?.retryDelaysSeconds.join(", ") ?? "300, 900"}
        />
        <TextField
          name="timeoutSeconds"
          label="Time-out"
          inputMode="numeric"
          placeholder="Default"
          hint="Seconds to wait for a reply, 1 to 30."
          defaultValue={endpoint?.timeoutSeconds}
        />
        <TextField
          name="maxConcurrency"
          label="Requests at once"
          inputMode="numeric"
          placeholder="Default"
          hint="1 to 512."
          defaultValue={endpoint?.maxConcurrency}
        />
        <TextField
          name="maxPerSecond"
          label="Requests a second"
          inputMode="numeric"
          placeholder="No limit"
          defaultValue={endpoint?.maxPerSecond ?? ""}
        />
        {!takesEverything && (
          <TextField
            name="sampleRate"
            label="Sample rate"
            inputMode="decimal"
            placeholder="1"
            hint="The share of matching events to deliver, 0 to 1."
            defaultValue={endpoint?.sampleRate}
          />
        )}
      </div>
      <Choice
        name="ordered"
        label="Deliver in order"
        hint="One at a time. A delivery that awaits a retry holds back the rest."
        defaultChecked={endpoint?.ordered}
      />
    </Fold>
  );
}
