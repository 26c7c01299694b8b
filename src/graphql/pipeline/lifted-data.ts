// A publish is mostly its events' data. That is lifted out of the request's bytes, and only the rest is parsed.
import { randomBytes } from "node:crypto";
import { type DocumentNode, Kind, type OperationDefinitionNode, type TypeNode } from "graphql";
import { isJsonObject } from "../../core/json.ts";
import type { VerbatimData, VerbatimScanner } from "../../events/verbatim.ts";
import { isUsedPlainly, type Variables } from "./variables.ts";

// Random and never shown, so no input can pose as a marker.
const marker = randomBytes(9).toString("base64url");
const dataKey = Buffer.from('"data":');

export interface Lifted {
  /** The request, with a marker in place of each object that was lifted. */
  rest: string;
  data: VerbatimData[];
}

/** Knows nothing of where in the request an object stands. `putBack` finds that out. */
export function liftData(body: Buffer, scanner: VerbatimScanner): Lifted {
  const lifted: Lifted = { rest: "", data: [] };
  let copiedTo = 0;
  // Bounds the work on objects that are turned down, each of which may lie inside the one before.
  let refusalsLeft = 64;
  for (let at = body.indexOf(dataKey); at !== -1 && refusalsLeft > 0; at = body.indexOf(dataKey, at)) {
    at += dataKey.length;
    while (body[at] === 0x20) at++;
    const found = scanner.read(body, at);
    if (found) {
      lifted.rest += `${body.toString("utf8", copiedTo, at)}"${marker}${lifted.data.push(found.data) - 1}"`;
      at = found.end;
      copiedTo = at;
    } else refusalsLeft--;
  }
  if (copiedTo > 0) lifted.rest += body.toString("utf8", copiedTo);
  return lifted;
}

const nameOf = (type: TypeNode): string =>
  type.kind === Kind.NAMED_TYPE ? type.name.value : nameOf(type.type);

/** Returns false unless everything that was lifted was the `data` of an `EventInput` that is used once. */
export function putBack(
  { data }: Lifted,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Variables,
): boolean {
  let count = 0;
  for (const { variable, type } of operation.variableDefinitions ?? []) {
    const name = variable.name.value;
    if (nameOf(type) !== "EventInput" || !isUsedPlainly(document, name)) continue;
    const value = variables[name];
    for (const input of Array.isArray(value) ? value : [value]) {
      if (!isJsonObject(input) || typeof input.data !== "string" || !input.data.startsWith(marker)) continue;
      (input as Variables).data = data[Number(input.data.slice(marker.length))];
      count++;
    }
  }
  return count === data.length;
}
