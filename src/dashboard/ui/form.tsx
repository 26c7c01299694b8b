import {
  createContext,
  type ReactNode,
  type SubmitEvent,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { type Problem, toProblem } from "../api/problem.ts";
import { Notice } from "./feedback.tsx";

export interface FormProps {
  submitLabel: string;
  isDangerous?: boolean;
  /** May throw a Problem, which is shown beside the field that it names. */
  onSubmit(values: FormData): unknown;
  onCancel?(): void;
  children: ReactNode;
}

const ProblemContext = createContext<Problem | undefined>(undefined);

export const textOf = (values: FormData, name: string): string => String(values.get(name) ?? "").trim();

/** The message of the form's problem, if it is about this field or about a part without a field of its own. */
export function useFieldError(name: string, { hasOwnParts = false } = {}): string | undefined {
  const { field, message } = useContext(ProblemContext) ?? {};
  return field === name || (!hasOwnParts && field?.startsWith(`${name}.`)) ? message : undefined;
}

export function Form({ submitLabel, isDangerous, onSubmit, onCancel, children }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const [isBesideField, setBesideField] = useState(false);

  useLayoutEffect(() => {
    const field = problem && form.current?.querySelector(".field-error")?.parentElement;
    setBesideField(Boolean(field));
    field?.closest("details")?.setAttribute("open", "");
    field?.querySelector<HTMLElement>("input, select, textarea")?.focus();
  }, [problem]);

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    setProblem(undefined);
    try {
      await onSubmit(new FormData(event.currentTarget));
    } catch (error) {
      setProblem(toProblem(error));
    }
    setBusy(false);
  }

  return (
    <form ref={form} className="stack" noValidate onSubmit={submit}>
      <ProblemContext value={problem}>{children}</ProblemContext>
      {problem && !isBesideField && <Notice tone="bad">{problem.message}</Notice>}
      <div className="row end">
        {onCancel && (
          <button type="button" className="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button type="submit" className={`button ${isDangerous ? "danger" : "primary"}`} aria-busy={isBusy}>
          {submitLabel}
        </button>
      </div>
    </form>
  );
}
