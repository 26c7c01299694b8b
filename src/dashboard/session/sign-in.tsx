import type { ReactNode } from "react";
import { Problem } from "../api/problem.ts";
import { Notice } from "../ui/feedback.tsx";
import { TextField } from "../ui/fields.tsx";
import { Form, textOf } from "../ui/form.tsx";

interface Props {
  /** Why the last key did not get in, or no longer does. */
  refusal: string | undefined;
  onKey(key: string): void;
}

export function SignIn({ refusal, onKey }: Props): ReactNode {
  function submit(values: FormData): void {
    const key = textOf(values, "key").replace(/^Bearer\s+/i, "");
    if (key === "") throw new Problem("Paste an API key.", "key");
    onKey(key);
  }
  return (
    <main className="entrance">
      <title>Sign in · Hookline</title>
      <div className="card padded stack">
        <img src="/logo.svg" alt="" width={40} height={40} />
        <h1>Sign in to Hookline</h1>
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        <Form submitLabel="Sign in" onSubmit={submit}>
          <TextField
            name="key"
            label="API key"
            type="password"
            placeholder="hl_…"
            autoFocus
            hint="The server printed one when it first started. It is kept until you close this tab."
          />
        </Form>
      </div>
    </main>
  );
}
