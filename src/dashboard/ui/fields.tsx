import { type ComponentProps, type ReactNode, useId } from "react";
import { useFieldError } from "./form.tsx";

interface Labelled {
  /** The path of the API's input, so that its errors find their field. */
  name: string;
  label: string;
  hint?: ReactNode;
  optional?: boolean;
}

type Wiring = Pick<ComponentProps<"input">, "id" | "name" | "aria-invalid" | "aria-describedby">;

function FieldError({ id, error }: { id?: string; error: string | undefined }): ReactNode {
  if (!error) return null;
  return (
    <p id={id} className="field-error" role="alert">
      {error}
    </p>
  );
}

function Field(props: Labelled & { children(wiring: Wiring): ReactNode }): ReactNode {
  const { name, label, hint, optional, children } = props;
  const id = useId();
  const error = useFieldError(name);
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>
        {label} {optional && <span className="muted">(optional)</span>}
      </label>
      {children({ id, name, "aria-invalid": Boolean(error), "aria-describedby": noteId })}
      <FieldError id={noteId} error={error} />
      {hint && !error && (
        <small id={noteId} className="muted">
          {hint}
        </small>
      )}
    </div>
  );
}

export function TextField({
  name,
  label,
  hint,
  optional,
  ...input
}: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field {...{ name, label, hint, optional }}>
      {(wiring) => (
        <input autoComplete="off" autoCapitalize="off" spellCheck={false} {...input} {...wiring} />
      )}
    </Field>
  );
}

export function CodeField({ defaultValue, ...labelled }: Labelled & { defaultValue: string }): ReactNode {
  return (
    <Field {...labelled}>
      {(wiring) => <textarea rows={8} spellCheck={false} defaultValue={defaultValue} {...wiring} />}
    </Field>
  );
}

export type Options = readonly (readonly [value: string | number, label: string])[];

type SelectProps = Labelled & ComponentProps<"select"> & { options: Options };

export function SelectField({ name, label, hint, options, ...select }: SelectProps): ReactNode {
  return (
    <Field {...{ name, label, hint }}>
      {(wiring) => (
        <select {...select} {...wiring}>
          {options.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Choice({
  label,
  hint,
  ...input
}: { label: ReactNode; hint?: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="choice">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <small className="muted">{hint}</small>}
      </span>
    </label>
  );
}

/** Several controls that make up one input. */
export function FieldGroup(props: {
  label: string;
  hint?: string;
  error?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset>
      <legend>{props.label}</legend>
      {props.hint && <small className="muted">{props.hint}</small>}
      <FieldError error={props.error} />
      {props.children}
    </fieldset>
  );
}

export function Fold({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <details className="fold">
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
