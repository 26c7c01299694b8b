import { median } from "../support/statistics.ts";
import { timeMs } from "../support/wait.ts";
import type { Api } from "../systems/api.ts";
import type { History } from "./history.ts";

/** Milliseconds, by what was asked for and then by variant (time range and page). */
export type Timings = Map<string, Map<string, number>>;

interface Page {
  nodes: { id: string }[];
  pageInfo: { endCursor: string | null };
}

interface Probe {
  what: string;
  variant: string;
  request(): Promise<unknown>;
}

interface Log {
  name: string;
  query: string;
  owner: string;
  filters: Record<string, object>;
}

const SAMPLES = 7;
const DAY_MS = 86_400_000;
const PAGE_INFO = "pageInfo { hasNextPage hasPreviousPage endCursor }";
const DELIVERY_PAGE = `{ ${PAGE_INFO} nodes {
  id status attemptCount httpStatus latencyMs createdAt endpoint { id url } event { id type } } }`;
const EVENT_PAGE = `{ ${PAGE_INFO} nodes { id type subject createdAt } }`;
const PAGING_VARIABLES = "$first: Int, $after: String, $last: Int";
const PAGING = "filter: $filter, first: $first, after: $after, last: $last";

const iso = (time: number) => new Date(time).toISOString();

const filtersOn = (field: string, values: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`${field} ${name}`, { [field]: value }]));

function logsOf({ landmarks }: History): Log[] {
  const { workspaceId, endpoints, types, subjects, idempotencyKeys } = landmarks;
  const deliveryFilters = {
    "no filter": {},
    ...filtersOn("statuses", {
      DELIVERED: ["DELIVERED"],
      FAILED: ["FAILED"],
      PENDING: ["PENDING"],
      "FAILED or PENDING": ["FAILED", "PENDING"],
      "DELIVERED or FAILED": ["DELIVERED", "FAILED"],
    }),
    ...filtersOn("eventType", types),
  };
  return [
    {
      name: "deliveries",
      query: `query($owner: ID, $filter: DeliveryFilter, ${PAGING_VARIABLES}) {
        deliveries(workspaceId: $owner, ${PAGING}) ${DELIVERY_PAGE} }`,
      owner: workspaceId,
      filters: { ...deliveryFilters, ...filtersOn("endpointId", endpoints) },
    },
    {
      name: "a busy endpoint's deliveries",
      query: `query($owner: ID!, $filter: DeliveryFilter, ${PAGING_VARIABLES}) {
        endpoint(id: $owner) { deliveries(${PAGING}) ${DELIVERY_PAGE} } }`,
      owner: endpoints.busy,
      filters: deliveryFilters,
    },
    {
      name: "events",
      query: `query($owner: ID, $filter: EventFilter, ${PAGING_VARIABLES}) {
        events(workspaceId: $owner, ${PAGING}) ${EVENT_PAGE} }`,
      owner: workspaceId,
      filters: {
        "no filter": {},
        ...filtersOn("type", types),
        ...filtersOn("subject", subjects),
        ...filtersOn("idempotencyKey", idempotencyKeys),
      },
    },
  ];
}

function timeRangesOf(history: History): Record<string, object> {
  const at = (share: number) => iso(history.timeAt(share));
  return {
    "all time": {},
    "oldest tenth": { until: at(0.1) },
    "a middle tenth": { since: at(0.5), until: at(0.6) },
    "all but the rare rows": { since: at(0) },
    "before the log": { until: iso(history.startedAt - DAY_MS) },
    "after the log": { since: iso(Date.now() + DAY_MS) },
  };
}

/** Samples come from separate passes, so that a moment's noise cannot spoil all of one probe's. */
async function timeProbes(probes: Probe[]): Promise<Timings> {
  const sampled = probes.map((probe) => ({ ...probe, samples: [] as number[] }));
  for (let pass = 0; pass < SAMPLES; pass++) {
    for (const { request, samples } of sampled) samples.push(await timeMs(request));
  }
  const timings: Timings = new Map();
  for (const { what, variant, samples } of sampled) {
    timings.set(what, (timings.get(what) ?? new Map<string, number>()).set(variant, median(samples)));
  }
  return timings;
}

/** Times the first, a deep and the last page of every log, under every single filter and time range. */
export async function timeLogPages(api: Api, history: History): Promise<Timings> {
  const probes: Probe[] = [];
  const ranges = Object.entries(timeRangesOf(history));
  for (const { name, query, owner, filters } of logsOf(history)) {
    const read = async (filter: object, paging: object) => {
      const found = await api.request<Page | { deliveries: Page }>(query, { owner, filter, ...paging });
      return "deliveries" in found ? found.deliveries : found;
    };
    const halfway = await read({ until: iso(history.timeAt(0.5)) }, { first: 1 });
    const pages = Object.entries({
      "first page": { first: 25 },
      "from halfway": { first: 25, after: halfway.pageInfo.endCursor },
      "last page": { last: 25 },
    });
    for (const [filterName, filter] of Object.entries(filters)) {
      for (const [rangeName, range] of ranges) {
        for (const [pageName, paging] of pages) {
          probes.push({
            what: `${name}, ${filterName}`,
            variant: `${rangeName}, ${pageName}`,
            request: () => read({ ...filter, ...range }, paging),
          });
        }
      }
    }
  }

  const oldest = await api.request<Page>(
    `query($id: ID, $type: String) {
      events(workspaceId: $id, filter: { type: $type }, last: 1) { nodes { id } } }`,
    { id: history.landmarks.workspaceId, type: history.landmarks.types.rare },
  );
  const query = `query($id: ID!) { event(id: $id) { deliveries ${DELIVERY_PAGE} } }`;
  const request = () => api.request(query, { id: oldest.nodes[0]?.id });
  return timeProbes([...probes, { what: "an event's deliveries", variant: "an old event", request }]);
}

export async function timeStatistics(api: Api, { landmarks }: History): Promise<Timings> {
  const bucket = "{ start delivered failed attempts latencyP50Ms latencyP95Ms }";
  const query = `query($workspaceId: ID, $endpointId: ID, $since: DateTime!, $interval: StatsInterval!) {
    deliveryStats(workspaceId: $workspaceId, endpointId: $endpointId, since: $since, interval: $interval) {
      total ${bucket} buckets ${bucket} } }`;
  const spans = { MINUTE: DAY_MS / 4, HOUR: DAY_MS * 7, DAY: DAY_MS * 90 };
  const probes: Probe[] = [];
  for (const [name, endpointId] of Object.entries({
    workspace: undefined,
    endpoint: landmarks.endpoints.busy,
  })) {
    for (const [interval, spanMs] of Object.entries(spans)) {
      const variables = {
        workspaceId: landmarks.workspaceId,
        endpointId,
        interval,
        since: iso(Date.now() - spanMs),
      };
      probes.push({
        what: `statistics, ${name}`,
        variant: `by ${interval.toLowerCase()}`,
        request: () => api.request(query, variables),
      });
    }
  }
  return timeProbes(probes);
}
