import {
  coerceInputValue,
  type DocumentNode,
  type GraphQLInputType,
  type GraphQLSchema,
  getNullableType,
  isInputObjectType,
  isListType,
  type OperationDefinitionNode,
  print,
  typeFromAST,
  visit,
} from "graphql";
import { getOrAdd } from "../../core/collections.ts";
import { badInput, type HooklineError, limitExceeded } from "../../core/errors.ts";
import { isJsonObject, RawJson, stringifyJson } from "../../core/json.ts";
import { formatBytes } from "../../core/limits.ts";
import { withoutValues } from "./errors.ts";

export type Variables = Record<string, unknown>;

function* givenVariables(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode,
  variables: Variables,
): Generator<[name: string, type: GraphQLInputType]> {
  for (const { variable, type } of operation.variableDefinitions ?? []) {
    const name = variable.name.value;
    if (Object.hasOwn(variables, name)) yield [name, typeFromAST(schema, type) as GraphQLInputType];
  }
}

/** For each use of each variable, whether it stands inside an object literal. */
const usesByDocument = new WeakMap<DocumentNode, Map<string, boolean[]>>();

function findUses(document: DocumentNode): Map<string, boolean[]> {
  const uses = new Map<string, boolean[]>();
  let objects = 0;
  visit(document, {
    VariableDefinition: () => false,
    ObjectValue: { enter: () => void objects++, leave: () => void objects-- },
    Variable: ({ name }) => void getOrAdd(uses, name.value, () => []).push(objects > 0),
  });
  usesByDocument.set(document, uses);
  return uses;
}

const usesOf = (document: DocumentNode, variable: string): boolean[] =>
  (usesByDocument.get(document) ?? findUses(document)).get(variable) ?? [];

/** Once, and not inside an object literal, where it could end up in a JSON value whatever its type. */
export function isUsedPlainly(document: DocumentNode, variable: string): boolean {
  const uses = usesOf(document, variable);
  return uses.length === 1 && !uses[0];
}

/** A variable that is used many times over would make a small request into a vast one. */
export function checkRepeatedVariables(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Variables,
  maxBytes: number,
): void {
  let length = 0;
  for (const { variable, defaultValue } of operation.variableDefinitions ?? []) {
    const name = variable.name.value;
    const uses = usesOf(document, name).length;
    if (uses < 2) continue;
    const text = Object.hasOwn(variables, name)
      ? stringifyJson(variables[name])
      : defaultValue && print(defaultValue);
    length += uses * (text?.length ?? 0);
  }
  if (length > maxBytes)
    throw limitExceeded(
      `Variables may take at most ${formatBytes(maxBytes)}, counted each time that they are used.`,
    );
}

function withPlainNumbers(value: unknown, declared: GraphQLInputType): unknown {
  const type = getNullableType(declared);
  if (isListType(type)) {
    return Array.isArray(value)
      ? value.map((item) => withPlainNumbers(item, type.ofType))
      : withPlainNumbers(value, type.ofType);
  }
  if (isInputObjectType(type) && isJsonObject(value)) {
    const fields = type.getFields();
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [
        name,
        fields[name] ? withPlainNumbers(item, fields[name].type) : item,
      ]),
    );
  }
  if (!(value instanceof RawJson) || type.name === "JSON") return value;
  return type.name === "ID" ? value.text : Number(value.text);
}

/** Only JSON values keep their numbers as written. For an Int or a Float, `0.50` is just a number. */
export function plainVariables(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode,
  variables: Variables,
): Variables {
  const given = [...givenVariables(schema, operation, variables)];
  return Object.fromEntries(given.map(([name, type]) => [name, withPlainNumbers(variables[name], type)]));
}

/** The first fault in the variables. The executor's own message quotes the whole input, credentials and all. */
export function findVariableFault(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode,
  variables: Variables,
): HooklineError | undefined {
  let fault: HooklineError | undefined;
  try {
    for (const [name, type] of givenVariables(schema, operation, variables)) {
      coerceInputValue(variables[name], type, (path, _, error) => {
        const field = [name, ...path].join(".");
        fault = badInput(
          field,
          `Variable $${field}: ${withoutValues(error.originalError?.message ?? error.message)}`,
        );
        throw fault;
      });
    }
  } catch (error) {
    if (error !== fault) throw error;
  }
  return fault;
}
