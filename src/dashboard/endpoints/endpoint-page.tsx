import type { ReactNode } from "react";
import { useData } from "../api/hooks.ts";
import { DeliveryLog } from "../deliveries/delivery-log.tsx";
import { RecoveryButtons } from "../deliveries/recovery.tsx";
import { type EndpointDetailFragment, EndpointDocument } from "../generated/operations.ts";
import { useSession } from "../session/session.ts";
import { Chips } from "../ui/code.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { formatCount, formatDuration } from "../ui/format.ts";
import { Facts, Missing, Page, Section } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import { EndpointActions } from "./endpoint-actions.tsx";
import { describeFilter } from "./endpoint-input.ts";
import { EndpointEvents, EndpointState } from "./endpoint-table.tsx";
import { configFieldsOf, kinds, nameOf } from "./kinds.ts";

function EndpointFacts({ endpoint }: { endpoint: EndpointDetailFragment }): ReactNode {
  const { kind, config, filters, headerNames, sampleRate, maxPerSecond, failingSince } = endpoint;
  const oldSecretEnd = endpoint.previousSecretExpiresAt;
  const settings = configFieldsOf(kind).map(([name, { label }]) => [
    label,
    name !== "botToken" && config[name],
  ]);
  return (
    <Facts
      of={{
        Kind: `${kinds[kind].label} · ${endpoint.id}`,
        Events: <EndpointEvents endpoint={endpoint} />,
        ...Object.fromEntries(settings),
        Backlog: formatCount(endpoint.pendingCount),
        "Retries after":
          endpoint.retryDelaysSeconds.map((delay) => formatDuration(delay * 1000)).join(", ") || "Never",
        "Time-out": `${endpoint.timeoutSeconds} s`,
        Pace: `${endpoint.ordered ? "In order" : `${endpoint.maxConcurrency} at once`}${maxPerSecond ? `, ${formatCount(maxPerSecond)} a second` : ""}`,
        Filters: filters.length > 0 && <Chips of={filters.map(describeFilter)} />,
        Sample: sampleRate < 1 && `${Number((sampleRate * 100).toPrecision(12))}%`,
        Headers: headerNames.length > 0 && <Chips of={headerNames} />,
        "Failing since": failingSince && <Time at={failingSince} />,
        "Old secret ends": oldSecretEnd && <Time at={oldSecretEnd} />,
      }}
    />
  );
}

export function EndpointPage({ id }: { id: string }): ReactNode {
  const { canEdit } = useSession();
  const loading = useData(EndpointDocument, { id }, { live: true });
  const endpoint = loading.data?.endpoint;
  if (!endpoint) return <Loaded from={loading}>{() => <Missing what="endpoint" />}</Loaded>;
  return (
    <Page
      title={nameOf(endpoint)}
      badge={<EndpointState endpoint={endpoint} />}
      back={["/endpoints", "Endpoints"]}
      lead={endpoint.description && endpoint.url}
      actions={canEdit && <EndpointActions endpoint={endpoint} />}
    >
      <EndpointFacts endpoint={endpoint} />
      <Section title="Deliveries" actions={<RecoveryButtons endpointId={endpoint.id} />}>
        <DeliveryLog endpointId={endpoint.id} />
      </Section>
    </Page>
  );
}
