export interface EndpointInput {
  url: string | undefined;
  events: string[];
  [setting: string]: unknown;
}

export interface Endpoint {
  id: string;
  secret: string | null;
}

/** A place to publish to, and a key that may. */
export interface Workspace {
  port: number;
  token: string;
  addEndpoint(input: EndpointInput): Promise<Endpoint>;
}

/** A GraphQL client for set-up and queries. Publishing has a cheaper one of its own. */
export class Api {
  constructor(
    readonly port: number,
    readonly token: string,
  ) {}

  /** Gives the value of the operation's one root field. */
  async request<T>(query: string, variables: object = {}): Promise<T> {
    const response = await fetch(`http://127.0.0.1:${this.port}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as { data?: Record<string, T>; errors?: unknown };
    if (errors || !data) throw new Error(`${query.replace(/\s+/g, " ")} failed: ${JSON.stringify(errors)}`);
    return Object.values(data)[0] as T;
  }

  async createEndpoint(input: EndpointInput): Promise<Endpoint> {
    const { endpoint, secret } = await this.request<{ endpoint: { id: string }; secret: string | null }>(
      "mutation($input: CreateEndpointInput!) { createEndpoint(input: $input) { endpoint { id } secret } }",
      { input },
    );
    return { id: endpoint.id, secret };
  }
}
