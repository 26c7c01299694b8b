// Where an endpoint is and how it is let in: URL, kind's configuration and headers.
import { badInput } from "../core/errors.ts";
import { checkStorable, type Given } from "../core/input.ts";
import { limits } from "../core/limits.ts";
import type { Credentials, EndpointConfig, EndpointKind } from "../core/model.ts";
import type { AddressGuard } from "../destinations/address-guard.ts";
import type { ChannelConfig, DestinationSettings } from "../destinations/destination.ts";
import { checkChannel } from "../destinations/kinds.ts";
import { hasUserInfo, mask } from "../destinations/urls.ts";
import { mergeHeaders } from "./headers.ts";
import type { ConfigInput, EndpointInput } from "./input.ts";

export interface Address {
  shownUrl: string | null;
  config: EndpointConfig;
  headerNames: string[];
  credentials: Credentials;
}

export const noAddress: Address = {
  shownUrl: null,
  config: {},
  headerNames: [],
  credentials: { url: null, headers: [] },
};

const originOf = (url: string | null): string | undefined =>
  url === null ? undefined : URL.parse(url)?.origin;

/** A masked URL stands for the stored one, and masked credentials for the stored ones at the same origin. */
function unmaskUrl(given: Given<string>, { shownUrl, credentials }: Address): string | null {
  const text = given === undefined ? shownUrl : (given?.trim() ?? null);
  if (text === shownUrl && credentials.url !== null) return credentials.url;
  const url = text === null ? null : URL.parse(text);
  if (url?.username !== mask) return text;
  const stored = credentials.url === null ? null : URL.parse(credentials.url);
  if (stored?.origin !== url.origin)
    throw badInput("url", `Give the URL's credentials again, in place of ${mask}.`);
  return Object.assign(url, { username: stored.username, password: stored.password }).href;
}

function mergeConfig(given: Given<ConfigInput>, { config, credentials }: Address): ChannelConfig {
  const merged: ConfigInput = given === null ? {} : { ...config, botToken: credentials.botToken, ...given };
  const entries = Object.entries(merged).map(([field, value]) => [
    field,
    checkStorable(value?.trim() ?? "", `config.${field}`, limits.labelLength),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

export function mergeAddress(
  kind: EndpointKind,
  kept: Address,
  input: EndpointInput,
  settings: DestinationSettings,
  guard: AddressGuard,
): Address {
  const given = { url: unmaskUrl(input.url, kept), config: mergeConfig(input.config, kept) };
  const channel = checkChannel(kind, given, settings, guard);
  const isNewOrigin = originOf(channel.url) !== originOf(kept.credentials.url);
  if (input.headers === undefined && isNewOrigin && kept.headerNames.length > 0) {
    const names = kept.headerNames.join(", ");
    throw badInput("headers", `The URL's origin changes, so give the values of its headers again: ${names}.`);
  }
  const headerInputs =
    input.headers === undefined ? kept.headerNames.map((name) => ({ name })) : input.headers;
  const headers = mergeHeaders(headerInputs ?? [], kept.credentials.headers, {
    brand: settings.brand,
    isNewOrigin,
  });
  if (hasUserInfo(channel.target) && headers.some(([name]) => name.toLowerCase() === "authorization")) {
    throw badInput("headers", "Give either credentials in the URL or an Authorization header, not both.");
  }
  const { botToken, ...config } = channel.config;
  return {
    shownUrl: channel.shownUrl,
    config,
    headerNames: headers.map(([name]) => name),
    credentials: { url: channel.url, headers, botToken },
  };
}
