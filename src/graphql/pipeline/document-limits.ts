// Limits on a query's shape. They are checked before validation, which takes quadratic time on some shapes.
import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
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
}

const fieldCounts = new WeakMap<FieldNode, number>();

/** How many fields are selected under the field being resolved. */
export const fieldsBelow = ({ fieldNodes }: GraphQLResolveInfo): number =>
  fieldNodes.reduce((sum, node) => sum + (fieldCounts.get(node) ?? 1), 0);

// Validation compares every two fields of one name, arguments and all. This much takes some tens of milliseconds.
const maxComparisonWork = 100_000;
const maxDefinitions = 200;

const refuse = (rule: string): Error => limitExceeded(`A query may ${rule}.`);

function measure(
  selectionSet: SelectionSetNode | undefined,
  sizeOfFragment: (name: string) => Size,
  seen: FieldNode[],
): Size {
  const size: Size = { depth: 0, aliases: 0, fields: 0 };
  for (const selection of selectionSet?.selections ?? []) {
    const inner =
      selection.kind === Kind.FRAGMENT_SPREAD
        ? sizeOfFragment(selection.name.value)
        : measure(selection.selectionSet, sizeOfFragment, seen);
    const isField = selection.kind === Kind.FIELD;
    if (isField) {
      seen.push(selection);
      fieldCounts.set(selection, inner.fields);
    }
    size.depth = Math.max(size.depth, inner.depth + Number(isField));
    size.aliases += inner.aliases + Number(isField && selection.alias !== undefined);
    size.fields += inner.fields + 1;
  }
  return size;
}

function comparisonWork(fields: FieldNode[]): number {
  const names = new Map<string, { count: number; length: number }>();
  for (const field of fields) {
    const name = (field.alias ?? field.name).value;
    const { count, length } = names.get(name) ?? { count: 0, length: 0 };
    const argumentsLength =
      (field.arguments?.at(-1)?.loc?.end ?? 0) - (field.arguments?.[0]?.loc?.start ?? 0);
    names.set(name, { count: count + 1, length: length + argumentsLength + 2 });
  }
  return [...names.values()].reduce((work, { count, length }) => work + (count - 1) * length, 0);
}

export function checkDocumentLimits({ definitions }: DocumentNode): void {
  if (definitions.length > maxDefinitions)
    throw refuse(`hold at most ${maxDefinitions} operations and fragments`);
  const fragments = definitions.filter(
    (node): node is FragmentDefinitionNode => node.kind === Kind.FRAGMENT_DEFINITION,
  );
  const sizes = new Map<object | undefined, Size>();
  const fields: FieldNode[] = [];
  const sizeOf = (definition: { selectionSet: SelectionSetNode } | undefined): Size => {
    if (!sizes.has(definition)) {
      // Stands in while it is being measured, so that a cycle ends. Validation reports the cycle.
      sizes.set(definition, { depth: 0, aliases: 0, fields: 0 });
      const sizeOfFragment = (name: string): Size =>
        sizeOf(fragments.find((node) => node.name.value === name));
      sizes.set(definition, measure(definition?.selectionSet, sizeOfFragment, fields));
    }
    return sizes.get(definition) as Size;
  };

  for (const definition of definitions) {
    if (!("selectionSet" in definition)) continue;
    const size = sizeOf(definition);
    if (size.depth > limits.queryDepth) throw refuse(`have a depth of at most ${limits.queryDepth} fields`);
    if (size.aliases > limits.queryAliases) throw refuse(`have at most ${limits.queryAliases} aliases`);
    if (size.fields > limits.queryFields)
      throw refuse(`select at most ${formatCount(limits.queryFields)} fields`);
  }
  if (comparisonWork(fields) > maxComparisonWork) throw refuse("not repeat the same fields this many times");
}
