import { expect, test } from "vitest";
import { kinds, startWithServices } from "../support/channel-services.ts";

async function startWithEndpoints() {
  const hookline = await startWithServices();
  const ids = {};
  for (const kind of kinds) ids[kind] = (await hookline.api.createEndpoint(hookline.services[kind].input)).id;
  return { ...hookline, ids };
}

test("a link event says what happened and when, leads with slug and destination, and is not signed", async () => {
  const { api, services, ids } = await startWithEndpoints();
  const destination_url = "https://shop.example.com/spring_sale?a=1&b=2";
  await api.publish({
    data: {
      id: 7,
      tags: ["sale", "news"],
      expires_at: null,
      destination_url,
      slug: "spring-sale",
      owner: { firstName: "A" },
    },
  });
  const fields = [
    "Slug: spring-sale",
    `Destination URL: ${destination_url}`,
    "ID: 7",
    "Tags: sale, news",
    "Owner › first name: A",
  ];
  const time = "2027-03-01 08:15:42 UTC";
  for (const kind of kinds) {
    const { id } = await api.awaitDelivery({ status: "DELIVERED" }, { endpointId: ids[kind] });
    const footer = `link.created · ${id}`;
    const expected = {
      DISCORD: { lines: ["Link created", ...fields, footer], timestamp: "2027-03-01T08:15:42Z" },
      TELEGRAM: { lines: ["Link created", ...fields, "", time, footer], chatId: "-4001234567" },
      SLACK: { lines: ["Link created", ...fields, `${time} · ${footer}`], text: "Link created: spring-sale" },
      SENTRY: {
        lines: ["Link created: spring-sale", ...fields, expect.stringMatching(/^data: {"id":7,/)],
        level: "info",
        timestamp: "2027-03-01T08:15:42Z",
        tags: { event_type: "link.created", workspace: "ws_0", delivery: id },
      },
    };
    expect(services[kind].messages).toMatchObject([expected[kind]]);
    expect(Object.keys(services[kind].requests[0].headers).join()).not.toMatch(/signature|webhook/);
  }
});
