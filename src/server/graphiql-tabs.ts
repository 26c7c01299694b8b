import type { GraphiQLOptions } from "graphql-yoga";

// Lines are short enough for the editor's half of a laptop's screen.
const steps = [
  `# Welcome to Hookline. Take these tabs in order.
# In each, put your API key in the Headers pane.
# The server printed one when it first started.
#
# Give an HTTPS URL of yours. Or keep this one:
# run "hookline listen", and start the server
# with HOOKLINE_ALLOW_NETWORKS=127.0.0.0/8
mutation Step1_CreateEndpoint {
  createEndpoint(
    input: {
      url: "http://127.0.0.1:4100/webhooks"
      events: ["link.*"]
    }
  ) {
    endpoint { id url }
    secret # Keep it: it is shown only once.
  }
}
`,
  `# Run this and leave it running. Changing tabs
# would end it, so open this page in a second
# browser window and do step 3 there.
subscription Step2_Subscribe {
  deliveryStatusChanged {
    status
    delivery {
      id
      httpStatus
      error
      event { type }
    }
  }
}
`,
  `# The password is removed before anything is
# stored. Watch step 2 as you run this.
mutation Step3_Publish {
  publishEvent(
    input: {
      type: "link.created"
      data: {
        id: 91834
        slug: "spring-sale"
        password: "hunter2"
      }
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
      attempts {
        number
        httpStatus
        latencyMs
        error
        responseBody
      }
    }
  }
}
`,
  `# Put an id from the log here. A delivery that
# is still PENDING gives a CONFLICT, because it
# will be sent anyway.
mutation Step5_Retry {
  retryDelivery(id: "dlv_paste_an_id_here") {
    delivery { id status attemptsLeft }
  }
}
`,
];

const headers = `${JSON.stringify({ Authorization: "Bearer hl_paste_your_key_here" }, null, 2)}\n`;

// GraphiQL's drag-to-reorder slides the tabs from under the pointer at the first press, which loses the click.
const stillTabs = "<style>.graphiql-tab { transform: none !important }</style>";

export const graphiqlOptions: GraphiQLOptions = {
  title: "Hookline",
  favicon: "/logo.svg",
  // The logo is taken as HTML, and is the only way to add a style to the page.
  logo: `<img src="/logo.svg" alt="" width="26">${stillTabs}`,
  // Over WebSocket, GraphiQL would not put the Headers pane in the connection's parameters.
  subscriptionsProtocol: "SSE",
  defaultHeaders: headers,
  defaultEditorToolsVisibility: "headers",
  // A key does not belong in the browser's storage.
  shouldPersistHeaders: false,
  defaultTabs: steps.map((query) => ({ query })),
};
