import { ApolloClient, ApolloLink, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { relayStylePagination } from "@apollo/client/utilities";
import { Client, cacheExchange, fetchExchange } from "@urql/core";
import { createClient } from "graphql-ws";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { until } from "../support/wait.ts";

const page = gql`query Page($after: String) {
  events(filter: { type: "link.created" }, first: 2, after: $after) {
    edges { cursor node { id data } } pageInfo { hasNextPage endCursor } } }`;
const publish = gql`mutation Publish($type: String!) { publishEvent(input: { type: $type, data: {} }) { deliveryCount } }`;
const changes = gql`subscription Changes { deliveryStatusChanged { status delivery { id } } }`;
const numbersOf = ({ events }) => events.edges.map(({ node }) => node.data.n);

async function start() {
  const { api } = await startHookline();
  await api.publishMany(3);
  await api.createEndpoint({ url: (await startReceiver()).url });
  return { api, headers: { authorization: `Bearer ${api.token}` }, statuses: [] };
}

test("Apollo Client pages, mutates, and subscribes over WebSocket", async () => {
  const { api, headers, statuses } = await start();
  const socket = createClient({
    url: api.url.replace("http", "ws"),
    webSocketImpl: WebSocket,
    connectionParams: headers,
  });
  const client = new ApolloClient({
    link: ApolloLink.split(
      ({ operationType }) => operationType === "subscription",
      new GraphQLWsLink(socket),
      new HttpLink({ uri: api.url, headers }),
    ),
    cache: new InMemoryCache({
      typePolicies: { Query: { fields: { events: relayStylePagination(["filter"]) } } },
    }),
  });
  const { data } = await client.query({ query: page });
  await client.query({
    query: page,
    variables: { after: data.events.pageInfo.endCursor },
    fetchPolicy: "network-only",
  });
  expect(numbersOf(client.readQuery({ query: page }))).toEqual([2, 1, 0]);

  const subscription = client
    .subscribe({ query: changes })
    .subscribe(({ data }) => statuses.push(data.deliveryStatusChanged.status));
  onTestFinished(() => subscription.unsubscribe());
  await api.subscribers(1);
  expect(
    (await client.mutate({ mutation: publish, variables: { type: "a" } })).data.publishEvent.deliveryCount,
  ).toBe(1);
  await until(() => statuses.length === 2);
  expect(statuses).toEqual(["PENDING", "DELIVERED"]);
  await expect(client.mutate({ mutation: publish, variables: { type: "?" } })).rejects.toMatchObject({
    errors: [{ extensions: { code: "BAD_USER_INPUT", field: "input.type" } }],
  });
});

test("urql pages, mutates, and subscribes over server-sent events", async () => {
  const { api, headers, statuses } = await start();
  const client = new Client({
    url: api.url,
    exchanges: [cacheExchange, fetchExchange],
    fetchOptions: { headers },
    fetchSubscriptions: true,
  });
  const first = await client.query(page, {});
  const second = await client.query(page, { after: first.data.events.pageInfo.endCursor });
  expect([numbersOf(first.data), numbersOf(second.data)]).toEqual([[2, 1], [0]]);

  const subscription = client
    .subscription(changes, {})
    .subscribe(({ data }) => statuses.push(data?.deliveryStatusChanged.status));
  await api.subscribers(1);
  expect((await client.mutation(publish, { type: "a" })).data.publishEvent.deliveryCount).toBe(1);
  await until(() => statuses.length === 2);
  expect(statuses).toEqual(["PENDING", "DELIVERED"]);
  subscription.unsubscribe();
  await api.subscribers(0);
  expect((await client.mutation(publish, { type: "?" })).error.graphQLErrors[0].extensions.code).toBe(
    "BAD_USER_INPUT",
  );
});
