import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Empty } from "./feedback.tsx";

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  back?: [href: string, label: string];
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, lead, back, actions, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Hookline`}</title>
      <div className="heading">
        <div>
          {back && (
            <Link className="back" href={back[0]}>
              <ChevronLeft />
              {back[1]}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Section(props: { title: string; actions?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <div className="heading">
        <h2>{props.title}</h2>
        <div className="row">{props.actions}</div>
      </div>
      {props.children}
    </section>
  );
}

/** Named values. Those that are null or false are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts card padded">
      {Object.entries(of)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Missing({ what }: { what: string }): ReactNode {
  return (
    <Page title="Not found">
      <Empty title={`There is no such ${what}`} action={<Link href="/">Go to the overview</Link>}>
        It may have been removed, or belong to another workspace.
      </Empty>
    </Page>
  );
}
