import { type ReactNode, useMemo } from "react";
import { useData } from "../api/hooks.ts";
import { useEndpointOptions } from "../endpoints/endpoint-options.ts";
import {
  DeliveriesDocument,
  type DeliveryRowFragment,
  type DeliveryStatus,
  FindDeliveriesDocument,
} from "../generated/operations.ts";
import { useSession } from "../session/session.ts";
import { Empty, Loaded } from "../ui/feedback.tsx";
import { SelectFilter, TypeAndTimeFilters, TypedFilter } from "../ui/filters.tsx";
import { capitalise } from "../ui/format.ts";
import { LiveList, type RowPage } from "../ui/live-list.tsx";
import { Page } from "../ui/page.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { DeliveryTable, useCurrentRows } from "./delivery-table.tsx";
import { RecoveryButtons } from "./recovery.tsx";

/** Without an endpoint, the log is the whole workspace's. */
interface Scope {
  endpointId?: string;
}

const statuses: DeliveryStatus[] = ["PENDING", "DELIVERED", "FAILED"];

function Rows({
  rows,
  isHeld,
  endpointId,
}: Scope & { rows: DeliveryRowFragment[]; isHeld: boolean }): ReactNode {
  return <DeliveryTable rows={useCurrentRows(rows, isHeld)} showsEndpoint={!endpointId} />;
}

function List({
  endpointId,
  ...list
}: Scope & { latest: RowPage<DeliveryRowFragment>; empty: ReactNode }): ReactNode {
  return <LiveList {...list}>{(rows, isHeld) => <Rows {...{ rows, isHeld, endpointId }} />}</LiveList>;
}

function Filtered({ endpointId }: Scope): ReactNode {
  const { workspace } = useSession();
  const url = useUrlState();
  const status = statuses.find((known) => known === url.get("status")?.toUpperCase());
  const filter = {
    endpointId: endpointId ?? url.get("endpoint"),
    statuses: status && [status],
    eventType: url.get("type"),
    since: url.get("since"),
    until: url.get("until"),
  };
  const workspaceId = endpointId ? undefined : workspace.id;
  const loading = useData(DeliveriesDocument, { workspaceId, filter, ...url.page }, { live: true });
  const empty = url.text ? (
    <Empty title="No deliveries match">Try fewer filters or a wider time range.</Empty>
  ) : (
    <Empty title="No deliveries yet">
      They appear here as events are published. Send test, on an endpoint's page, makes one now.
    </Empty>
  );
  return (
    <Loaded from={loading}>
      {({ deliveries }) => <List latest={deliveries} {...{ empty, endpointId }} />}
    </Loaded>
  );
}

/** A number may be a delivery's or a subject, so both are looked for. */
function Found({ text, endpointId }: Scope & { text: string }): ReactNode {
  const { workspace } = useSession();
  const url = useUrlState();
  const isId = url.isFirstPage && /^(dlv_)?\d+$/.test(text);
  const variables = { workspaceId: workspace.id, text, id: text, isId, ...url.page };
  const loading = useData(FindDeliveriesDocument, variables, { live: true });
  const latest = useMemo(() => {
    if (!loading.data) return undefined;
    const { delivery, events } = loading.data;
    const bySubject = events.nodes
      .flatMap((event) => event.deliveries.nodes)
      .filter(({ id }) => id !== delivery?.id);
    const all = delivery ? [delivery, ...bySubject] : bySubject;
    return {
      nodes: all.filter(({ endpoint }) => !endpointId || endpoint.id === endpointId),
      pageInfo: events.pageInfo,
    };
  }, [loading.data, endpointId]);
  const empty = (
    <Empty title="Nothing found">
      Give a delivery's number, or the whole subject that its event was published with.
    </Empty>
  );
  return (
    <Loaded from={{ ...loading, data: latest }}>
      {(page) => <List latest={page} {...{ empty, endpointId }} />}
    </Loaded>
  );
}

function EndpointFilter(): ReactNode {
  return <SelectFilter name="endpoint" label="Endpoint" options={useEndpointOptions()} />;
}

export function DeliveryLog({ endpointId }: Scope): ReactNode {
  const url = useUrlState();
  const text = url.get("find")?.trim();
  return (
    <>
      <div className="filters">
        <TypedFilter name="find" label="Find" placeholder="Delivery number or subject" />
        {!text && (
          <>
            <SelectFilter
              name="status"
              label="Status"
              options={statuses.map((status) => [status.toLowerCase(), capitalise(status)])}
            />
            {!endpointId && <EndpointFilter />}
            <TypeAndTimeFilters />
          </>
        )}
      </div>
      {text ? (
        <Found key={url.text} {...{ text, endpointId }} />
      ) : (
        <Filtered key={url.text} endpointId={endpointId} />
      )}
    </>
  );
}

export function DeliveriesPage(): ReactNode {
  return (
    <Page title="Deliveries" lead="Each event on its way to each endpoint." actions={<RecoveryButtons />}>
      <DeliveryLog />
    </Page>
  );
}
