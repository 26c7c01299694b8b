import type { ReactNode } from "react";
import { indentJson, parseExactJson } from "../api/exact-json.ts";
import { useMutate } from "../api/hooks.ts";
import { Problem } from "../api/problem.ts";
import {
  type CatalogueEntryFragment,
  DefineEventTypeDocument,
  DeleteEventTypeDocument,
} from "../generated/operations.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Choice, CodeField, TextField } from "../ui/fields.tsx";
import { textOf } from "../ui/form.tsx";

function readExample(text: string): unknown {
  try {
    return parseExactJson(text || "null");
  } catch (error) {
    throw new Problem(`This is not valid JSON: ${(error as Error).message}`, "example");
  }
}

interface TypeDialogProps {
  /** Absent for a new type. */
  type?: CatalogueEntryFragment;
  /** Defining one of these anew would overwrite it without a word. */
  takenNames?: string[];
  onClose(): void;
}

export function TypeDialog({ type, takenNames, onClose }: TypeDialogProps): ReactNode {
  const mutate = useMutate();
  function submit(values: FormData): Promise<unknown> {
    const name = type?.name ?? textOf(values, "name");
    if (takenNames?.includes(name)) throw new Problem(`${name} is in the catalogue already.`, "name");
    const example = readExample(textOf(values, "example"));
    const input = {
      name,
      example,
      description: textOf(values, "description"),
      isCommon: values.has("isCommon"),
    };
    return mutate(DefineEventTypeDocument, { input });
  }
  return (
    <FormDialog
      title={type ? `Edit ${type.name}` : "Add event type"}
      submitLabel="Save"
      onSubmit={submit}
      onClose={onClose}
    >
      {!type && <TextField name="name" label="Name" placeholder="invoice.paid" />}
      <TextField name="description" label="Description" optional defaultValue={type?.description} />
      <CodeField
        name="example"
        label="Example"
        optional
        hint="A JSON object, which Send test sends."
        defaultValue={type?.example ? indentJson(type.example) : ""}
      />
      <Choice
        name="isCommon"
        label="Common"
        hint="It gets a check box in the endpoint form."
        defaultChecked={type?.isCommon}
      />
    </FormDialog>
  );
}

export function RemoveTypeDialog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const mutate = useMutate();
  return (
    <FormDialog
      title={`Remove ${name}?`}
      submitLabel="Remove type"
      isDangerous
      onSubmit={() => mutate(DeleteEventTypeDocument, { name })}
      onClose={onClose}
    >
      <p>It leaves the catalogue of every workspace. Its events stay, and it can still be published.</p>
    </FormDialog>
  );
}
