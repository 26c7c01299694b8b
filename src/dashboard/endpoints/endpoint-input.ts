// Turns what the endpoint form holds into the API's input. The server judges the values.
import { parseExactJson } from "../api/exact-json.ts";
import { Problem } from "../api/problem.ts";
import type {
  EndpointKind,
  FilterOperator,
  PayloadFilterInput,
  UpdateEndpointInput,
} from "../generated/operations.ts";
import { textOf } from "../ui/form.tsx";
import { configFieldsOf, kinds } from "./kinds.ts";

export const operators: Record<FilterOperator, string> = {
  EQUALS: "equals",
  NOT_EQUALS: "does not equal",
  IN: "is one of",
  CONTAINS: "contains",
  STARTS_WITH: "starts with",
  GREATER_THAN: "is greater than",
  LESS_THAN: "is less than",
  EXISTS: "exists",
};

export const filterValueText = ({ operator, value }: PayloadFilterInput): string =>
  operator === "EXISTS" && value === null ? "" : JSON.stringify(value);

export const describeFilter = (filter: PayloadFilterInput): string =>
  `${filter.path} ${operators[filter.operator]} ${filterValueText(filter)}`;

/** JSON if it is meant as JSON, and otherwise plain text. */
function filterValue(text: string, field: string): unknown {
  if (text === "") return undefined;
  try {
    return parseExactJson(text);
  } catch {
    if (/^["[{]/.test(text))
      throw new Problem('This is not valid JSON. A list looks like ["a", "b"].', field);
    return text;
  }
}

function wholeNumber(text: string, field: string): number {
  if (!/^\d{1,9}$/.test(text))
    throw new Problem(`"${text}" is not a whole number of at most 9 digits.`, field);
  return Number(text);
}

/** The paths, such as `headers.0`, of the rows that have the given part. */
const rowsOf = (values: FormData, list: string, part: string): string[] =>
  [...values.keys()]
    .filter((name) => name.startsWith(`${list}.`) && name.endsWith(`.${part}`))
    .map((_, index) => `${list}.${index}`);

function readSelection(values: FormData): UpdateEndpointInput {
  const events = values.getAll("events").map(String);
  if (events.length === 0) throw new Problem("Choose at least one event type.", "events");
  const sampleRate = Number(textOf(values, "sampleRate").replace(",", ".") || 1);
  if (!Number.isFinite(sampleRate))
    throw new Problem("Give a number from 0 to 1, such as 0.25.", "sampleRate");
  const filters = rowsOf(values, "filters", "path").map((row) => ({
    path: textOf(values, `${row}.path`),
    operator: textOf(values, `${row}.operator`) as FilterOperator,
    value: filterValue(textOf(values, `${row}.value`), `${row}.value`),
  }));
  return { events, filters, sampleRate };
}

export function readEndpointInput(values: FormData, kind: EndpointKind): UpdateEndpointInput {
  const text = (name: string): string => textOf(values, name);
  const limit = (name: string): number | null => (text(name) === "" ? null : wholeNumber(text(name), name));
  // Secrets cannot be read back, so one that is left empty is left out, which keeps it.
  const config = configFieldsOf(kind).map(([name]) => [
    name,
    text(`config.${name}`) || (name === "botToken" ? undefined : null),
  ]);
  return {
    url: kinds[kind].url && text("url"),
    description: text("description"),
    config: Object.fromEntries(config),
    ...(kind !== "SIEM" && readSelection(values)),
    headers: rowsOf(values, "headers", "name").map((row) => ({
      name: text(`${row}.name`),
      value: text(`${row}.value`) || undefined,
    })),
    retryDelaysSeconds: (text("retryDelaysSeconds").match(/[^\s,]+/g) ?? []).map((delay) =>
      wholeNumber(delay, "retryDelaysSeconds"),
    ),
    timeoutSeconds: limit("timeoutSeconds"),
    maxConcurrency: limit("maxConcurrency"),
    maxPerSecond: limit("maxPerSecond"),
    ordered: values.has("ordered"),
  };
}
