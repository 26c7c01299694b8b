// Limits on a query's shape. They are checked before validation, which takes quadratic time on some shapes.
import {
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FieldNode,
  type FragmentDefinitionNode,
  GraphQLError,
  type GraphQLResolveInfo,
  Kind,
  type SelectionSetNode,
} from "graphql";
import { limitExceeded } from "../../core/errors.ts";
import { formatCount, limits } from "../../core/limits.ts";

/** With fragments counted each time that they are spread. */
interface Size {
  depth: number;
  aliases: number;
  fields: number;
  /** What executing it once is charged. */
  values: number;
}

const valueCounts = new WeakMap<FieldNode, number>();

/** What each row of the field being resolved is charged. */
export const valuesBelow = ({ fieldNodes }: GraphQLResolveInfo): number =>
  fieldNodes.reduce((sum, node) => sum + (valueCounts.get(node) ?? 1), 0);

const argumentsLength = ({ arguments: given }: FieldNode): number =>
  (given?.at(-1)?.loc?.end ?? 0) - (given?.[0]?.loc?.start ?? 0);

// An object costs a few times what a scalar does, and arguments are read again for each row.
const valuesOf = (field: FieldNode): number =>
  (field.selectionSet ? 4 : 1) + Math.ceil(argumentsLength(field) / 4);

// Validation compares every two fields of one name, arguments and all. This much takes some tens of milliseconds.
const maxComparisonWork = 100_000;

const refuse = (rule: string): Error => limitExceeded(`A query may ${rule}.`);

function measure(
  selectionSet: SelectionSetNode | undefined,
  sizeOfFragment: (name: string) => Size,
  seen: FieldNode[],
): Size {
  const size: Size = { depth: 0, aliases: 0, fields: 0, values: 0 };
  for (const selection of selectionSet?.selections ?? []) {
    const inner =
      selection.kind === Kind.FRAGMENT_SPREAD
        ? sizeOfFragment(selection.name.value)
        : measure(selection.selectionSet, sizeOfFragment, seen);
    const isField = selection.kind === Kind.FIELD;
    if (isField) {
      seen.push(selection);
      valueCounts.set(selection, inner.values);
      size.values += valuesOf(selection);
    }
    size.depth = Math.max(size.depth, inner.depth + Number(isField));
    size.aliases += inner.aliases + Number(isField && selection.alias !== undefined);
    size.fields += inner.fields + 1;
    size.values += inner.values;
  }
  return size;
}

function comparisonWork(fields: FieldNode[]): number {
  const names = new Map<string, { count: number; length: number }>();
  for (const field of fields) {
    const name = (field.alias ?? field.name).value;
    const { count, length } = names.get(name) ?? { count: 0, length: 0 };
    names.set(name, { count: count + 1, length: length + argumentsLength(field) + 2 });
  }
  return [...names.values()].reduce((work, { count, length }) => work + (count - 1) * length, 0);
}

export function checkDocumentLimits({ definitions }: DocumentNode): void {
  if (definitions.length > limits.queryDefinitions)
    throw refuse(`hold at most ${limits.queryDefinitions} operations and fragments`);
  // A name given twice or a cycle would hide a query's true size, so neither is left for validation to find.
  const fragments = new Map<string, FragmentDefinitionNode>();
  for (const node of definitions) {
    if (node.kind !== Kind.FRAGMENT_DEFINITION) continue;
    if (fragments.has(node.name.value))
      throw new GraphQLError(`There can be only one fragment named "${node.name.value}".`, { nodes: node });
    fragments.set(node.name.value, node);
  }
  const sizes = new Map<object | undefined, Size | null>();
  const fields: FieldNode[] = [];
  const sizeOf = (definition: ExecutableDefinitionNode | undefined): Size => {
    const known = sizes.get(definition);
    if (known) return known;
    if (known === null)
      throw new GraphQLError(`Cannot spread fragment "${definition?.name?.value}" within itself.`, {
        nodes: definition ?? null,
      });
    sizes.set(definition, null);
    const size = measure(definition?.selectionSet, (name) => sizeOf(fragments.get(name)), fields);
    sizes.set(definition, size);
    return size;
  };

  for (const definition of definitions) {
    if (!("selectionSet" in definition)) continue;
    const size = sizeOf(definition);
    if (size.depth > limits.queryDepth) throw refuse(`have a depth of at most ${limits.queryDepth} fields`);
    if (size.aliases > limits.queryAliases) throw refuse(`have at most ${limits.queryAliases} aliases`);
    if (size.aliases > limits.schemaAliases && fields.some(({ name }) => name.value === "__schema"))
      throw refuse(`have at most ${limits.schemaAliases} aliases if it selects __schema`);
    if (size.fields > limits.queryFields)
      throw refuse(`select at most ${formatCount(limits.queryFields)} fields`);
  }
  if (comparisonWork(fields) > maxComparisonWork) throw refuse("not repeat the same fields this many times");
}
