import type { ReactNode } from "react";
import { CodeBlock } from "./code.tsx";
import { Notice } from "./feedback.tsx";

interface Props {
  label: string;
  secret: string;
  onDone(): void;
  children?: ReactNode;
}

export function ShownOnce({ label, secret, onDone, children }: Props): ReactNode {
  return (
    <>
      <Notice tone="warn">Copy this now. It is shown only once.</Notice>
      <CodeBlock label={label} text={secret} />
      {children}
      <div className="row end">
        {/* biome-ignore lint/a11y/noAutofocus: the button that had the focus has just gone */}
        <button type="button" className="button primary" autoFocus onClick={onDone}>
          Done
        </button>
      </div>
    </>
  );
}
