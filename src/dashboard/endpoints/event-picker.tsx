import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useData } from "../api/hooks.ts";
import { CatalogueDocument } from "../generated/operations.ts";
import { Loaded } from "../ui/feedback.tsx";
import { Choice, FieldGroup, TextField } from "../ui/fields.tsx";
import { useFieldError } from "../ui/form.tsx";

interface Entry {
  name: string;
  description: string;
}

const everything = { name: "*", description: "Every type, now and in future." };
const prefixEntry = (name: string): Entry => ({
  name,
  description: `Every type that starts with ${name.slice(0, -1)}`,
});
const mostMatches = 12;

export function EventPicker({ initial }: { initial: string[] }): ReactNode {
  const catalogue = useData(CatalogueDocument, {});
  const [chosen, setChosen] = useState(initial);
  // Once ticked, a type stays in view, so that the search can move on and a tick can be undone.
  const [pinned, setPinned] = useState(initial);
  const [search, setSearch] = useState("");
  const error = useFieldError("events");

  const types = catalogue.data?.eventTypes ?? [];
  const common = [...types.filter(({ isCommon }) => isCommon), everything];
  const typed = search.trim();
  const prefixes = [...types.map(({ name }) => name.replace(/\..*/, ".*")), ...pinned, typed].filter((name) =>
    name.endsWith(".*"),
  );
  const rest = [...types.filter(({ isCommon }) => !isCommon), ...[...new Set(prefixes)].map(prefixEntry)];
  const isMatch = ({ name, description }: Entry): boolean =>
    typed !== "" && `${name} ${description}`.toLowerCase().includes(typed.toLowerCase());
  const matches = rest.filter(isMatch).slice(0, mostMatches);

  function toggle(name: string): void {
    setChosen(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
    setPinned([...pinned, name]);
  }
  const boxes = (entries: Entry[]): ReactNode => (
    <div className="choices">
      {entries.map(({ name, description }) => (
        <Choice
          key={name}
          label={name === "*" ? "All events" : <code>{name}</code>}
          hint={description}
          checked={chosen.includes(name)}
          onChange={() => toggle(name)}
        />
      ))}
    </div>
  );
  const keepFormOpen = (event: KeyboardEvent): void => {
    if (event.key === "Enter") event.preventDefault();
  };

  return (
    <FieldGroup label="Events" error={error}>
      <Loaded from={catalogue}>{() => boxes(common)}</Loaded>
      <TextField
        name="eventSearch"
        type="search"
        label="Search the other types"
        placeholder="click, billing, or a prefix such as link.*"
        hint={typed && matches.length === 0 && "No other type matches."}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={keepFormOpen}
      />
      {boxes(rest.filter((entry) => pinned.includes(entry.name) || matches.includes(entry)))}
      {chosen.map((name) => (
        <input key={name} type="hidden" name="events" value={name} />
      ))}
    </FieldGroup>
  );
}
