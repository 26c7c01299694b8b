import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { numbersAt, sendTest } from "../support/delivery-actions.ts";
import { spawnHookline, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";

// The certificates are for 127.0.0.1, share one key that protects nothing, and last until 2120.
const fixture = (name) => fileURLToPath(new URL(`../fixtures/tls/${name}.pem`, import.meta.url));
const tlsReceiver = (name, options = {}) =>
  startReceiver(() => 200, {
    tls: { key: readFileSync(fixture("server-key")), cert: readFileSync(fixture(name)), ...options },
  });

async function expectRefused(api, receiver, words, url = receiver.url) {
  const { id } = await api.createEndpoint({ url });
  await sendTest(api, id);
  const { attempts } = await api.awaitDelivery({ status: "PENDING", attemptCount: 1 }, { endpointId: id });
  expect(attempts).toMatchObject([{ failureReason: "TLS", error: expect.stringContaining(words) }]);
  expect(receiver.requests).toEqual([]);
}

test("a trusted certificate delivers; any other fails with a reason to act on", async () => {
  const { api } = await spawnHookline({ env: { NODE_EXTRA_CA_CERTS: fixture("authority") } });
  const trusted = await tlsReceiver("trusted");
  await api.createEndpoint({ url: trusted.url, maxConcurrency: 1 });
  await api.publishMany(3);
  await api.awaitDelivery({ status: "DELIVERED" });
  expect([numbersAt(trusted), trusted.connections]).toEqual([[0, 1, 2], 1]);

  await expectRefused(api, await tlsReceiver("expired"), "has expired. Renew it");
  await expectRefused(api, await tlsReceiver("self-signed"), "self-signed");
  await expectRefused(api, await tlsReceiver("wrong-name"), "another host name");
  const plain = await startReceiver();
  await expectRefused(api, plain, "did not answer in TLS", plain.url.replace("http:", "https:"));
});

test("an unknown authority is refused, and the handshake names the URL's host", async () => {
  const { api } = await startHookline({ resolver: async () => [{ address: "127.0.0.1", family: 4 }] });
  const names = [];
  const SNICallback = (name, done) => done(null, void names.push(name));
  const receiver = await tlsReceiver("trusted", { SNICallback });
  await expectRefused(
    api,
    receiver,
    "not from a trusted authority",
    `https://receiver.test:${receiver.port}/`,
  );
  expect(names).toEqual(["receiver.test"]);
});
