import { isJsonObject, type JsonValue, RawJson } from "./json.ts";

export type Field = JsonValue | undefined;

const isNumber = (value: Field): value is number | RawJson =>
  typeof value === "number" || value instanceof RawJson;

/** A number as its sign, its digits without outer zeros, and the place of its first digit. */
function toDecimal(value: number | RawJson): { sign: number; digits: string; place: number } {
  const [mantissa = "", exponent = "0"] = (value instanceof RawJson ? value.text : String(value)).split(/e/i);
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first === -1) return { sign: 0, digits: "", place: 0 };
  let end = all.length;
  while (all[end - 1] === "0") end--;
  const sign = mantissa.startsWith("-") ? -1 : 1;
  return { sign, digits: all.slice(first, end), place: whole.length - first + Number(exponent) };
}

const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** NaN for values that have no order between them. Long numbers compare by every digit. */
export function compareJson(a: Field, b: Field): number {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (!isNumber(a) || !isNumber(b)) return Number.NaN;
  const [x, y] = [toDecimal(a), toDecimal(b)];
  return x.sign - y.sign || x.sign * (x.place - y.place || compareText(x.digits, y.digits));
}

export function isSameJson(a: Field, b: Field): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  }
  if (isJsonObject(a) && isJsonObject(b)) {
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => isSameJson(a[key], childOf(b, key)));
  }
  return a === b || compareJson(a, b) === 0;
}

export function childOf(parent: Field, key: string): Field {
  if (Array.isArray(parent)) return parent[Number(key)];
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}
