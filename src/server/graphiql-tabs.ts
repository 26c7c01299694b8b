import type { GraphiQLOptions } from "graphql-yoga";

const steps = [
  `# Welcome to Hookline. These tabs go through it in order.
#
# In each tab, put your API key in the Headers pane below.
# The server printed a key when it first started.
#
# This step registers an endpoint. Use an HTTPS URL of yours,
# or the local receiver that the README shows how to start.
# Keep the secret: it is shown only once.
mutation Step1_CreateEndpoint {
  createEndpoint(
    input: { url: "http://127.0.0.1:4100/webhooks", events: ["link.*"] }
  ) {
    endpoint { id url }
    secret
  }
}
`,
  `# Run this and leave it running. GraphiQL ends a subscription
# when you change tabs, so do step 3 in a second browser window.
subscription Step2_Subscribe {
  deliveryStatusChanged {
    status
    delivery { id httpStatus error event { type } }
  }
}
`,
  `# The password is removed before anything is stored.
mutation Step3_Publish {
  publishEvent(
    input: {
      type: "link.created"
      data: { id: 91834, slug: "spring-sale", password: "hunter2" }
    }
  ) {
    deliveryCount
    event { id body redactedFields }
  }
}
`,
  `# The delivery log, newest first.
query Step4_Log {
  deliveries(first: 10) {
    nodes {
      id
      status
      nextAttemptAt
      endpoint { url }
      event { type }
      attempts { number httpStatus latencyMs error responseBody }
    }
  }
}
`,
  `# Put an id from the log here. A delivery that is still PENDING
# gives a CONFLICT, because it will be sent anyway.
mutation Step5_Retry {
  retryDelivery(id: "dlv_1") {
    delivery { id status attemptsLeft }
  }
}
`,
];

const headers = `${JSON.stringify({ Authorization: "Bearer hl_paste_your_key_here" }, null, 2)}\n`;

export const graphiqlOptions: GraphiQLOptions = {
  title: "Hookline",
  subscriptionsProtocol: "WS",
  defaultHeaders: headers,
  defaultEditorToolsVisibility: "headers",
  // A key does not belong in the browser's storage.
  shouldPersistHeaders: false,
  defaultTabs: steps.map((query) => ({ query })),
};
