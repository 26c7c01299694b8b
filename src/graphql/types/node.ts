import { badInput } from "../../core/errors.ts";
import type { Kit, Nodes } from "../builder.ts";
import type { Context } from "../context.ts";

type LookUp = (context: Context, id: string) => Promise<object | null>;

const findWorkspace: LookUp = (context, id) => context.findWorkspace(id, "id");

const kinds = new Map<string, [type: keyof Nodes, lookUp: LookUp]>([
  ["ws", ["Workspace", findWorkspace]],
  ["ext", ["Workspace", findWorkspace]],
  ["ep", ["Endpoint", (context, id) => context.find("workspace.view", "ep", id)]],
  ["evt", ["Event", (context, id) => context.find("workspace.view", "evt", id)]],
  ["dlv", ["Delivery", (context, id) => context.find("workspace.view", "dlv", id)]],
  ["key", ["ApiKey", (context, id) => context.find("workspace.edit", "key", id)]],
]);

export function addNodes({ builder }: Kit): void {
  // Objects are resolved by the `__typename` that `node` adds.
  builder.interfaceType("Node", { fields: (t) => ({ id: t.id() }) });

  builder.queryField("node", (t) =>
    t.field({
      type: "Node",
      nullable: true,
      args: { id: t.arg.id({ required: true }) },
      async resolve(_, { id }, context) {
        context.key();
        const kind = kinds.get(id.trim().split("_", 1)[0] ?? "");
        if (!kind) throw badInput("id", "node takes an id with its prefix: ws_, key_, ep_, evt_ or dlv_.");
        const [__typename, lookUp] = kind;
        const node = await lookUp(context, id);
        return node && { ...node, __typename };
      },
    }),
  );
}
