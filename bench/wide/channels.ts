import { warmDeliveryRate } from "../load/measure.ts";
import { Receiver, reply } from "../load/receiver.ts";
import { reportFailure } from "../support/failure.ts";
import { perSecond } from "../support/format.ts";
import type { EndpointInput } from "../systems/api.ts";
import type { Trial } from "./scenario.ts";

interface Channel {
  /** The service's answer to a message that it accepts. */
  success: string;
  /** Each endpoint has a path of its own, by which the receiver tells them apart. */
  address(origin: string, number: number): Partial<EndpointInput>;
}

const TOKEN = "0123456789abcdef".repeat(2);

const CHANNELS: Record<string, Channel> = {
  DISCORD: {
    success: '{"id":"1"}',
    address: (origin, number) => ({ url: `${origin}/api/webhooks/10000000000000000${number}/${TOKEN}` }),
  },
  SLACK: {
    success: "ok",
    address: (origin, number) => ({ url: `${origin}/services/T0000000/B000000${number}/${TOKEN}` }),
  },
  SENTRY: {
    success: `{"id":"${TOKEN}"}`,
    address: (origin, number) => ({ url: `${origin.replace("//", `//${TOKEN}@`)}/${number}` }),
  },
  TELEGRAM: {
    success: '{"ok":true,"result":{"message_id":1}}',
    address: (_, number) => ({
      url: undefined,
      config: { botToken: `10000000${number}:${TOKEN}abc`, chatId: `-100123456789${number}` },
    }),
  },
};

/** Each kind against a loopback stand-in that accepts everything, so this times only Hookline. */
export async function channels(scenario: Trial): Promise<void> {
  for (const [kind, { success, address }] of Object.entries(CHANNELS)) {
    const measure = async (trial: Trial) => {
      const receiver = await Receiver.start(trial.scope);
      receiver.reply = reply("200 OK", success);
      const hookline = await trial.start({ HOOKLINE_TELEGRAM_API_URL: receiver.origin });
      const route = await trial.route(hookline, {
        endpoints: 8,
        receiver,
        endpoint: (index) => ({ kind, ...address(receiver.origin, index + 1) }),
      });
      const rate = await warmDeliveryRate(route, trial.scaled(40_000));
      // Arriving is not enough: Hookline must also have taken the answers for successes.
      await hookline.api.settle(route.workspaceId);
      if (await hookline.api.hasDeliveries(route.workspaceId, { statuses: ["FAILED"] })) {
        throw new Error("Accepted messages were recorded as FAILED");
      }
      trial.report(`8 ${kind} endpoints`, perSecond(rate));
    };
    await scenario.apart(measure).catch((error) => reportFailure(kind, error));
  }
}
