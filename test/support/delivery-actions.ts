import { deliveryFields } from "./api.ts";
import { startReceiver } from "./receiver.ts";
import { until } from "./wait.ts";

// Each of these rejects with the API's error, whose `code` and `field` can be matched.

async function actOn(api, mutation, id) {
  const query = `mutation ($id: ID!) { ${mutation}(id: $id) { delivery { ${deliveryFields} } } }`;
  return (await api.query(query, { id }))[mutation].delivery;
}
export const retry = (api, id) => actOn(api, "retryDelivery", id);
export const cancel = (api, id) => actOn(api, "cancelDelivery", id);

async function recover(api, mutation, id, range) {
  const query = `mutation ($id: ID!, $since: DateTime!, $until: DateTime) {
    ${mutation}(endpointId: $id, since: $since, until: $until) { deliveryCount } }`;
  return (await api.query(query, { id, since: "2020-01-01T00:00:00Z", ...range }))[mutation].deliveryCount;
}
export const retryFailed = (api, id, range = {}) => recover(api, "retryFailedDeliveries", id, range);
export const backfill = (api, id, range = {}) => recover(api, "backfillEndpoint", id, range);

export async function rotate(api, id, options = {}) {
  const query = `mutation ($id: ID!, $graceSeconds: Int, $keepPrevious: Boolean) {
    rotateEndpointSecret(id: $id, graceSeconds: $graceSeconds, keepPrevious: $keepPrevious) { secret } }`;
  return (await api.query(query, { id, ...options })).rotateEndpointSecret.secret;
}

export async function sendTest(api, id, type?) {
  const query = `mutation ($id: ID!, $type: String) {
    sendTestEvent(endpointId: $id, type: $type) { delivery { id event { isTest } } } }`;
  return (await api.query(query, { id, type })).sendTestEvent.delivery;
}

export const deleteEndpoint = (api, id) =>
  api.query("mutation ($id: ID!) { deleteEndpoint(id: $id) { deletedId } }", { id });

export const readEndpoint = async (api, id, fields) =>
  (await api.query(`query ($id: ID!) { endpoint(id: $id) { ${fields} } }`, { id })).endpoint;

/** Waits until the endpoint has nothing pending. */
export const drained = (api, id, timeout?) =>
  until(async () => (await readEndpoint(api, id, "pendingCount")).pendingCount === 0, timeout);

/** An endpoint with a receiver of its own. */
export async function listeningEndpoint(api, input = {}, respond?) {
  const receiver = await startReceiver(respond);
  return { receiver, ...(await api.createEndpoint({ url: receiver.url, ...input })) };
}

/** Publishes one event, and gives the next request that the receiver gets. */
export async function nextRequest(api, receiver, input = {}) {
  const count = receiver.requests.length;
  await api.publish(input);
  return (await receiver.received(count + 1))[count];
}

/** The `data.n` of each request, in order of arrival. */
export const numbersAt = (receiver) => receiver.requests.map((request) => request.json.data.n);

export const upTo = (count) => Array.from({ length: count }, (_, index) => index);

/**
 * Takes a delivery from publish to log in a workspace of its own, which gives whatever else was about to be
 * sent its turn. Call it before asserting that something was not sent.
 */
export async function roundTrip(api) {
  const workspaceId = await api.createWorkspace();
  const { id, receiver } = await listeningEndpoint(api, { workspaceId });
  await nextRequest(api, receiver, { workspaceId });
  await drained(api, id);
}

export const countRows = async (database, from) =>
  Number((await database.sql(`SELECT count(*) AS n FROM ${from}`))[0].n);

/** The number in an id such as `ep_7`. */
export const numberOf = (id) => id.split("_")[1];
