import { badInput } from "../core/errors.ts";
import type { EndpointKind } from "../core/model.ts";
import type { AddressGuard } from "./address-guard.ts";
import type { Channel, ChannelInput, Destination, DestinationSettings } from "./destination.ts";
import { webhook } from "./webhook.ts";

export const destinations: Record<EndpointKind, Destination> = {
  EVENT: webhook,
  SIEM: webhook,
};

/** Opens a channel whose configuration is being written, and refuses an address that is plainly not allowed. */
export function checkChannel(
  kind: EndpointKind,
  given: ChannelInput,
  settings: DestinationSettings,
  guard: AddressGuard,
): Channel {
  const destination = destinations[kind];
  const foreign = Object.keys(given.config).find(
    (field) => !destination.configFields.some((own) => own === field),
  );
  if (foreign) throw badInput(`config.${foreign}`, `A ${kind} endpoint takes no config.${foreign}.`);
  const channel = destination.open(given, settings);
  const refusal = guard.refuseUrl(channel.target);
  if (refusal) throw badInput("url", refusal);
  return channel;
}
