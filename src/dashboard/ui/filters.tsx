import { type ReactNode, useEffect, useId, useState } from "react";
import { useData } from "../api/hooks.ts";
import { CatalogueDocument } from "../generated/operations.ts";
import { type Options, SelectField, TextField } from "./fields.tsx";
import { fromLocalInput, toLocalInput } from "./format.ts";
import { useUrlState } from "./url-state.ts";

interface Named {
  name: string;
  label: string;
}

export function SelectFilter({ name, label, options }: Named & { options: Options }): ReactNode {
  const url = useUrlState();
  const value = url.get(name) ?? "";
  const unlisted: Options = value && !options.some(([known]) => known === value) ? [[value, value]] : [];
  return (
    <SelectField
      {...{ name, label, value }}
      options={[["", "All"], ...options, ...unlisted]}
      onChange={(event) => url.set({ [name]: event.target.value })}
    />
  );
}

interface TypedProps extends Named {
  type?: "search" | "datetime-local";
  placeholder?: string;
  list?: string;
}

const typingPauseMs = 400;

/** Takes effect at a pause in the typing. */
export function TypedFilter({ type = "search", ...field }: TypedProps): ReactNode {
  const url = useUrlState();
  const [draft, setDraft] = useState<string>();
  const isTime = type === "datetime-local";
  const stored = url.get(field.name) ?? "";
  // biome-ignore lint/correctness/useExhaustiveDependencies: a live page renders often, which must not restart the wait
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => {
      url.set({ [field.name]: isTime ? fromLocalInput(draft) : draft });
      setDraft(undefined);
    }, typingPauseMs);
    return () => clearTimeout(timer);
  }, [draft, url.text]);
  const value = draft ?? (isTime ? toLocalInput(stored) : stored);
  return (
    <TextField {...field} type={type} value={value} onChange={(event) => setDraft(event.target.value)} />
  );
}

/** What both logs filter by. A type need not be in the catalogue, which therefore only suggests. */
export function TypeAndTimeFilters(): ReactNode {
  const listId = useId();
  const { data } = useData(CatalogueDocument, {});
  return (
    <>
      <TypedFilter name="type" label="Event type" placeholder="All" list={listId} />
      <datalist id={listId}>
        {data?.eventTypes.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div className="time-range">
        <TypedFilter name="since" label="From" type="datetime-local" />
        <TypedFilter name="until" label="Until" type="datetime-local" />
      </div>
    </>
  );
}
