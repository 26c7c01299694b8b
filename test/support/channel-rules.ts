// What each service documents about a message, and what makes one inert there. Each reader throws at a breach,
// and otherwise gives the message as a person would see it. None shares code with the product.
import assert from "node:assert/strict";
import { parseEnvelope } from "@sentry/core";

function within(text, max, what) {
  assert(typeof text === "string" && text.trim() !== "", `${what} is empty`);
  assert(text.length <= max, `${what} is longer than ${max}`);
  assert(text.isWellFormed() && !text.includes("\0"), `${what} is not valid text`);
  return text;
}

function fromEntities(text) {
  assert.doesNotMatch(text, /[<>]|&(?!amp;|lt;|gt;)/, "markup is not escaped");
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function fromMarkdown(text) {
  const literal = /\\([^a-z\d\s])|`([^`]+)`(?!`)/gi;
  const live = /[\\*_~`|[\]()<>@\n]|:\/\/|discord\.gg\/|^\s*(?:[#+-]|\d+\. )/;
  assert.doesNotMatch(text.replace(literal, "\uFFFC"), live, "markdown is live");
  return text.replace(literal, (_, escaped, code) => escaped ?? code);
}

export function readDiscord(body) {
  const { embeds, allowed_mentions, content, username } = JSON.parse(body);
  assert.deepEqual(allowed_mentions, { parse: [] });
  assert(content === undefined && embeds.length === 1);
  const [{ title, fields, footer, timestamp, color }] = embeds;
  assert(fields.length <= 25 && Number.isInteger(color) && Date.parse(timestamp) > 0);
  const texts = fields.flatMap(({ name, value }) => [
    within(name, 256, "name"),
    within(value, 1024, "value"),
  ]);
  within(
    [within(title, 256, "title"), within(footer.text, 2048, "footer"), ...texts].join(""),
    6000,
    "embed",
  );
  const lines = fields.map(({ name, value }) => `${fromMarkdown(name)}: ${fromMarkdown(value)}`);
  return { username, color, timestamp, lines: [fromMarkdown(title), ...lines, footer.text] };
}

export function readTelegram(body) {
  const { text, parse_mode, link_preview_options, chat_id, message_thread_id, ...others } = JSON.parse(body);
  assert.deepEqual([parse_mode, link_preview_options, others], ["HTML", { is_disabled: true }, {}]);
  assert(Buffer.byteLength(text) <= 32_768, "text is too long");
  const tag = /<(b|i|code)>([^<>]+)<\/\1>/g;
  assert(text.match(tag).length <= 100, "too many entities");
  const outsideCode = text.replace(tag, (_, name, inner) => (name === "code" ? "" : inner));
  assert.doesNotMatch(outsideCode, /[@#$/]|\S\.\S/, "a mention, link or command is live");
  const shown = within(fromEntities(text.replace(tag, "$2")), 4096, "message");
  return { chatId: chat_id, threadId: message_thread_id, lines: shown.split("\n") };
}

export function readSlack(body) {
  const { text, blocks, ...switches } = JSON.parse(body);
  assert.deepEqual(switches, { mrkdwn: false, unfurl_links: false, unfurl_media: false });
  assert.doesNotMatch(within(text, 4000, "text"), /[@<>&[/.]/, "a mention or link is live");
  assert(blocks.length <= 50);
  const lines = blocks.flatMap((block) => {
    const [objects, max] = {
      header: [[block.text], 150],
      section: [block.fields, 2000],
      context: [block.elements, 2000],
    }[block.type];
    assert(objects.length >= 1 && objects.length <= 10, `a ${block.type} has ${objects.length} texts`);
    return objects.map((object) => {
      assert.deepEqual([object.type, object.emoji], ["plain_text", false]);
      return fromEntities(within(object.text, max, block.type)).replace("\n", ": ");
    });
  });
  return { text, lines };
}

export function readSentry(body) {
  const [header, [[item, event], ...otherItems]] = parseEnvelope(Buffer.from(body));
  const payload = Buffer.from(event).toString();
  assert.deepEqual([item.type, item.length, otherItems], ["event", Buffer.byteLength(payload), []]);
  assert(item.length <= 1024 * 1024);
  const parsed = JSON.parse(payload);
  const { event_id, timestamp, platform, level, logentry, tags, extra, fingerprint } = parsed;
  assert.match(header.event_id, /^[\da-f]{12}4[\da-f]{3}[89ab][\da-f]{15}$/);
  assert(
    event_id === header.event_id && platform && Date.parse(timestamp) > 0 && Date.parse(header.sent_at) > 0,
  );
  assert(["fatal", "error", "warning", "info", "debug"].includes(level));
  assert.deepEqual(Object.keys(logentry), ["formatted"]);
  for (const [key, value] of Object.entries(tags)) {
    assert.match(key, /^[\w.:-]{1,32}$/);
    assert.doesNotMatch(within(value, 199, "tag"), /\n/);
  }
  for (const part of fingerprint) assert.match(part, /^[\w.-]+$/);
  for (const [key, value] of Object.entries(extra)) {
    within(key, 200, "extra key");
    assert(Buffer.byteLength(within(value, 16_000, "extra")) <= 16_000);
  }
  assert(Buffer.byteLength(JSON.stringify(extra)) <= 256_000);
  const fields = Object.entries(extra).map(([key, value]) => `${key}: ${value}`);
  return {
    ...parsed,
    sentAt: header.sent_at,
    lines: [within(logentry.formatted, 8192, "message"), ...fields],
  };
}

export const readers = { DISCORD: readDiscord, TELEGRAM: readTelegram, SLACK: readSlack, SENTRY: readSentry };
