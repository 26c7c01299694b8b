import { createHash } from "node:crypto";
import { cycle, range } from "../support/lists.ts";
import { asBytes } from "./http-stream.ts";

/** Gives the JSON of event number `serial`'s EventInput, as bytes (see `asBytes`). */
export type EventSource = (serial: number) => string;

/** An event's serial number travels in its slug, which every kind of destination shows unescaped. */
const MARKER = "zq0serial";
const SLOT = `${MARKER}#`;
const DISTINCT_RECORDS = 200;
const TITLES = [
  "Frühlingsangebote für Stammkunden – jetzt 20 % sparen",
  "春の新作コレクション、本日より先行販売 🌸",
  "Soldes d'été : découvrez la sélection de l'équipe",
  "Весняний розпродаж — знижки до кінця тижня",
];
const TAGS = ["sale", "newsletter", "früh", "social", "夏"];

export function serialIn(body: string): number | undefined {
  const at = body.indexOf(MARKER) + MARKER.length;
  return at < MARKER.length ? undefined : Number.parseInt(body.slice(at, at + 12), 10);
}

/** Repeatable text that does not compress to nothing. */
const noise = (seed: number, length: number) =>
  createHash("shake128", { outputLength: length }).update(`${seed}`).digest("base64url").slice(0, length);

/** About 1 kB. */
export function linkRecord(index: number): object {
  const title = cycle(TITLES, index);
  const time = (days: number) => new Date(Date.UTC(2026, 0, 1 + days, 8, index)).toISOString();
  return {
    id: 91_834 + index,
    slug: SLOT,
    destination_url: `https://shop.example.com/collections/${noise(index, 46)}?ref=${noise(-index, 64)}`,
    title,
    description: `${title}. "${cycle(TITLES, index + 1)}"\n${noise(index + 0.5, 200)}`,
    tags: [cycle(TAGS, index), cycle(TAGS, index + 2)],
    status: "active",
    folder_id: index % 10,
    domain: "go.example.com",
    expires_at: index % 3 === 0 ? null : time(365),
    max_clicks: 1000 * (index % 7),
    click_count: index * 37,
    conversion_rate: (index % 50) / 400,
    utm: { source: "newsletter", medium: "email", campaign: `spring-${index}` },
    created_by: { id: 4100 + (index % 20), name: "Zoë Müller-Nørgaard", email: "zoe@example.com" },
    created_at: time(0),
    updated_at: time(2),
  };
}

/** About 100 B. */
export const smallRecord = (index: number): object => ({
  link_id: 91_834 + index,
  slug: SLOT,
  destination_url: `https://example.com/ü/${noise(index, 12)}`,
});

/** About 200 kB, in many small objects: harder on parsing and redaction than one long string. */
export const largeRecord = (index: number): object => ({
  ...linkRecord(index),
  related: range(200).map((offset) => ({ ...linkRecord(index + offset), slug: noise(offset, 14) })),
});

export interface EventShape {
  /** Taken in turn. */
  types: string[];
  record?: (index: number) => object;
  /** More EventInput fields, such as `workspaceId`. */
  fields?: (serial: number) => object;
}

export function eventSource({ types, record = linkRecord, fields }: EventShape): EventSource {
  const templates = range(DISTINCT_RECORDS).map((index) => {
    const [before, after] = asBytes(JSON.stringify(record(index))).split(SLOT);
    return { before: `"data":${before}${MARKER}`, after: `${after}}` };
  });
  return (serial) => {
    const { before, after } = cycle(templates, serial);
    const more = fields ? `${JSON.stringify(fields(serial)).slice(1, -1)},` : "";
    return `{"type":"${cycle(types, serial)}",${more}${before}${serial}${after}`;
  };
}
