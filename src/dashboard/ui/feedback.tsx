import type { ReactNode } from "react";
import type { Loading } from "../api/hooks.ts";
import { unreachable } from "../api/problem.ts";

export type Tone = "good" | "bad" | "warn" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function Empty(props: { title: string; action?: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="empty card">
      <strong>{props.title}</strong>
      <p className="muted">{props.children}</p>
      {props.action}
    </div>
  );
}

interface LoadedProps<Data> {
  from: Loading<Data>;
  children(data: Data): ReactNode;
}

/** Data that has arrived stays in view through an outage, which the page announces once. */
export function Loaded<Data>({ from: { data, problem }, children }: LoadedProps<Data>): ReactNode {
  const isOutage = problem?.code === unreachable || problem?.code === "UNAVAILABLE";
  return (
    <>
      {problem && !(data && isOutage) && (
        <Notice tone="bad">
          {problem.message} {isOutage && "This page keeps trying."}
        </Notice>
      )}
      {data && children(data)}
      {!data && !problem && (
        <div className="skeleton" role="status" aria-label="Loading">
          <span />
          <span />
          <span />
        </div>
      )}
    </>
  );
}
