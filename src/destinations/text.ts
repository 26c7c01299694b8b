/** At most `max` UTF-16 units, which fits a limit of `max` characters however a service counts them. */
export function cut(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

// Line breaks would let a value pose as further fields, and direction marks would reorder what follows it.
const gaps = /[\s\p{Cc}\p{Bidi_Control}]+/gu;

/** Any text as one short, well-formed line. It is cut first, so a long text costs no more than a short one. */
export const toLine = (text: string, max: number): string =>
  cut(text.trimStart(), max).toWellFormed().replace(gaps, " ").trim();

/** Whether a text is only words, in which no chat finds a mention, a link or markup. */
export const isPlainWords = (text: string): boolean => /^[\p{L}\p{M}\p{N} ›…-]+$/u.test(text);

/** The three entities that both Telegram and Slack read. */
export const escapeEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
