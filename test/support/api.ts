import { createClient } from "graphql-ws";
import { onTestFinished } from "vitest";
import WebSocket from "ws";
import { until } from "./wait.ts";

export const deliveryFields = `id status attemptCount attemptsLeft httpStatus latencyMs error nextAttemptAt createdAt
  completedAt endpoint { id } event { id type }
  attempts { number startedAt latencyMs httpStatus failureReason error responseBody }`;

/** A client of the public API with one key. */
export class Api {
  constructor(baseUrl, token) {
    this.baseUrl = baseUrl;
    this.url = `${baseUrl}/graphql`;
    this.token = token;
  }

  as(token) {
    return new Api(this.baseUrl, token);
  }

  /** Posts the text as it is, and gives the Response. */
  post(body, headers = {}) {
    const authorization = this.token ? { authorization: `Bearer ${this.token}` } : {};
    return fetch(this.url, {
      method: "POST",
      headers: { "content-type": "application/json", ...authorization, ...headers },
      body,
    });
  }

  /** The whole result, errors included. */
  async request(query, variables?) {
    return (await this.post(JSON.stringify({ query, variables }))).json();
  }

  /** The data. Throws on any error. */
  async query(query, variables?) {
    const { data, errors } = await this.request(query, variables);
    if (errors) throw Object.assign(new Error(errors[0].message), errors[0].extensions);
    return data;
  }

  /** The first error's message and extensions. Throws if there is none. */
  async error(query, variables?) {
    const result = await this.request(query, variables);
    if (!result.errors) throw new Error(`Expected an error, but got ${JSON.stringify(result)}`);
    return { message: result.errors[0].message, ...result.errors[0].extensions };
  }

  async createWorkspace(input = {}) {
    const { createWorkspace } = await this.query(
      "mutation ($input: CreateWorkspaceInput!) { createWorkspace(input: $input) { workspace { id } } }",
      { input: { name: "Customer", ...input } },
    );
    return createWorkspace.workspace.id;
  }

  /** A client with a new key, whose id is its `keyId`. */
  async createKey(role, input = {}) {
    const { createApiKey } = await this.query(
      "mutation ($input: CreateApiKeyInput!) { createApiKey(input: $input) { token apiKey { id } } }",
      { input: { name: `${role} key`, role, ...input } },
    );
    return Object.assign(this.as(createApiKey.token), { keyId: createApiKey.apiKey.id });
  }

  /** Gives `{ id, secret }`. The endpoint takes every type unless told otherwise. */
  async createEndpoint(input) {
    const { createEndpoint } = await this.query(
      "mutation ($input: CreateEndpointInput!) { createEndpoint(input: $input) { endpoint { id } secret } }",
      { input: { ...(input.kind !== "SIEM" && { events: ["*"] }), ...input } },
    );
    return { id: createEndpoint.endpoint.id, secret: createEndpoint.secret };
  }

  async updateEndpoint(id, input, fields = "id") {
    const { updateEndpoint } = await this.query(
      `mutation ($id: ID!, $input: UpdateEndpointInput!) { updateEndpoint(id: $id, input: $input) { endpoint { ${fields} } } }`,
      { id, input },
    );
    return updateEndpoint.endpoint;
  }

  async publish(input = {}) {
    const { publishEvent } = await this.query(
      "mutation ($input: EventInput!) { publishEvent(input: $input) { event { id } deliveryCount isDuplicate } }",
      { input: { type: "link.created", data: { id: 1 }, ...input } },
    );
    return publishEvent;
  }

  /** Publishes `count` events in batches, each with its number as `data.n` unless `inputOf` says otherwise. */
  async publishMany(count, inputOf = (_n) => ({})) {
    const results = [];
    for (let start = 0; start < count; start += 1000) {
      const numbers = Array.from({ length: Math.min(1000, count - start) }, (_, index) => start + index);
      const { publishEvents } = await this.query(
        "mutation ($events: [EventInput!]!) { publishEvents(events: $events) { results { event { id } deliveryCount } } }",
        { events: numbers.map((n) => ({ type: "link.created", data: { n }, ...inputOf(n) })) },
      );
      results.push(...publishEvents.results);
    }
    return results;
  }

  /** The newest deliveries, at most 250. */
  async deliveries(filter = {}) {
    const { deliveries } = await this.query(
      `query ($filter: DeliveryFilter) { deliveries(filter: $filter, first: 250) { nodes { ${deliveryFields} } } }`,
      { filter },
    );
    return deliveries.nodes;
  }

  async countDeliveries(filter = {}) {
    const query = "query ($filter: DeliveryFilter) { deliveries(filter: $filter, first: 0) { totalCount } }";
    return (await this.query(query, { filter })).deliveries.totalCount;
  }

  /** Waits until the newest delivery under the filter has the given fields, and gives it. */
  awaitDelivery(expected, filter = {}) {
    return until(async () => {
      const [delivery] = await this.deliveries(filter);
      return Object.entries(expected).every(([field, value]) => delivery?.[field] === value) && delivery;
    });
  }

  /** Runs an operation with a real graphql-ws client, and collects what happens to it. */
  overWebSocket(query, variables?) {
    const operation = { messages: [], errors: undefined, closeCode: undefined, isComplete: false };
    const client = createClient({
      url: this.url.replace("http", "ws"),
      webSocketImpl: WebSocket,
      connectionParams: this.token ? { authorization: `Bearer ${this.token}` } : {},
      retryAttempts: 0,
    });
    const stop = client.subscribe(
      { query, variables },
      {
        next: (message) => operation.messages.push(message),
        error: (error) =>
          Object.assign(operation, Array.isArray(error) ? { errors: error } : { closeCode: error.code }),
        complete: () => Object.assign(operation, { isComplete: true }),
      },
    );
    onTestFinished(() => client.terminate());
    const received = (count) => until(() => operation.messages.length >= count && operation.messages);
    return Object.assign(operation, { client, stop, received });
  }

  /** One series from /metrics. Needs an operator key. */
  async metric(name) {
    const response = await fetch(`${this.baseUrl}/metrics`, {
      headers: { authorization: `Bearer ${this.token}` },
    });
    const line = (await response.text()).split("\n").find((text) => text.startsWith(`${name} `));
    return Number(line?.slice(name.length));
  }

  /** The protocol does not acknowledge a subscription, so tests wait for the server to count it. */
  subscribers(count) {
    return until(async () => (await this.metric("hookline_subscribers")) === count);
  }
}
