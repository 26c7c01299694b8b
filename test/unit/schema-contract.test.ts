import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  lexicographicSortSchema,
  printSchema,
} from "graphql";
import { expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";

const contract = buildSchema(readFileSync("schema/schema.graphql", "utf8"));
const canonical = (schema) => printSchema(lexicographicSortSchema(schema));

test("the served schema is the contract, descriptions included, and needs no key", async () => {
  const { api } = await startHookline();
  const served = buildClientSchema(await api.as(null).query(getIntrospectionQuery()));
  expect(canonical(served)).toBe(canonical(contract));
});

test("every element of the contract has a description", () => {
  const types = Object.values(contract.getTypeMap()).filter((type) => type.astNode);
  const members = types.flatMap((type) => type.getValues?.() ?? Object.values(type.getFields?.() ?? {}));
  const elements = [...types, ...members, ...members.flatMap((member) => member.args ?? [])];
  expect(elements.length).toBeGreaterThan(300);
  expect(elements.filter((element) => !element.description).map((element) => element.name)).toEqual([]);
});
