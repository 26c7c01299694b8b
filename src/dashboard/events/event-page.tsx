import type { ReactNode } from "react";
import { Link } from "wouter";
import { useData } from "../api/hooks.ts";
import { DeliveryTable } from "../deliveries/delivery-table.tsx";
import { EventDeliveriesDocument, EventDocument } from "../generated/operations.ts";
import { Chips, EventBody } from "../ui/code.tsx";
import { Badge, Empty, Loaded } from "../ui/feedback.tsx";
import { Facts, Missing, Page, Section } from "../ui/page.tsx";
import { Pager } from "../ui/pager.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";

function EventDeliveries({ id }: { id: string }): ReactNode {
  const loading = useData(EventDeliveriesDocument, { id, ...useUrlState().page }, { live: true });
  return (
    <Loaded from={loading}>
      {({ event }) =>
        event?.deliveries.nodes.length ? (
          <>
            <DeliveryTable rows={event.deliveries.nodes} showsEndpoint />
            <Pager place={event.deliveries.pageInfo} />
          </>
        ) : (
          <Empty title="No deliveries">No active endpoint took this event. Backfill can still send it.</Empty>
        )
      }
    </Loaded>
  );
}

export function EventPage({ id }: { id: string }): ReactNode {
  const loading = useData(EventDocument, { id });
  const event = loading.data?.event;
  if (!event) return <Loaded from={loading}>{() => <Missing what="event" />}</Loaded>;
  const { subject, redactedFields } = event;
  return (
    <Page
      title={event.type}
      badge={event.isTest && <Badge tone="plain">Test</Badge>}
      back={["/events", "Events"]}
    >
      <Facts
        of={{
          Id: <code>{event.id}</code>,
          Published: <Time at={event.createdAt} />,
          Subject: subject && <Link href={`/events?${new URLSearchParams({ subject })}`}>{subject}</Link>,
          "Idempotency key": event.idempotencyKey,
          Redacted: redactedFields.length > 0 && <Chips of={redactedFields} />,
        }}
      />
      <EventBody body={event.body} />
      <Section title="Deliveries">
        <EventDeliveries id={id} />
      </Section>
    </Page>
  );
}
