import { badInput } from "../core/errors.ts";
import { checkStorable } from "../core/input.ts";
import { limits } from "../core/limits.ts";

export const mask = "***";

/** Reads a URL as people paste it. The error never quotes it, since it may hold a credential. */
export function parseHttpUrl(text: string | null, example: string): URL {
  if (text === null || text.trim() === "") throw badInput("url", `url is required, such as ${example}.`);
  const url = URL.parse(checkStorable(text.trim(), "url", limits.urlLength));
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw badInput("url", `url must be a whole URL that starts with https://, such as ${example}.`);
  }
  url.hash = "";
  checkStorable(url.href, "url", limits.urlLength);
  return url;
}

export const hasUserInfo = (url: URL): boolean => url.username !== "" || url.password !== "";

/** Hides the user name too, since that is often the token. */
export function maskUserInfo(url: URL): string {
  return hasUserInfo(url) ? `${url.protocol}//${mask}@${url.host}${url.pathname}${url.search}` : url.href;
}
