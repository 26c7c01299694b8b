// Checks the dashboard's operations against the schema, and writes them out with their types.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codegen } from "@graphql-codegen/core";
import * as typedDocuments from "@graphql-codegen/typed-document-node";
import * as operationTypes from "@graphql-codegen/typescript-operations";
import { parse } from "graphql";
import { root } from "./run.js";

const dashboard = join(root, "src/dashboard");
const read = (path) => parse(readFileSync(path, "utf8"));
const filename = join(dashboard, "generated/operations.ts");

const source = await codegen({
  filename,
  schema: read(join(root, "schema/schema.graphql")),
  documents: readdirSync(dashboard, { recursive: true })
    .filter((file) => file.endsWith(".graphql"))
    .map((file) => ({ location: file, document: read(join(dashboard, file)) })),
  config: { scalars: { DateTime: "string", JSON: "unknown", ID: "string" }, useTypeImports: true },
  plugins: [{ operationTypes: {} }, { typedDocuments: {} }],
  pluginMap: { operationTypes, typedDocuments },
});
mkdirSync(join(dashboard, "generated"), { recursive: true });
writeFileSync(filename, source);
