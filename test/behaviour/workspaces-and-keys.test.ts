import { expect, test } from "vitest";
import { hour } from "../support/clock.ts";
import { startHookline } from "../support/hookline.ts";
import { until } from "../support/wait.ts";

const viewer = "{ viewer { id } }";
const revoke = (id) => `mutation { revokeApiKey(id: "${id}") { apiKey { revokedAt } } }`;
const refusal = (promise) =>
  promise.then(
    () => "allowed",
    ({ code, field }) => `${code} ${field}`,
  );

test("a workspace may have a chosen number and an external id", async () => {
  const { api } = await startHookline();
  expect(await api.createWorkspace({ id: "2", externalId: " acme-1 " })).toBe("ws_2");
  expect(await api.createWorkspace({ id: "ws_9007199254740991" })).toBe("ws_9007199254740991");
  const automatic = [await api.createWorkspace(), await api.createWorkspace(), await api.createWorkspace()];
  expect(new Set([...automatic, "ws_2"]).size).toBe(4);
  for (const id of ["ws_2", 2, " 2\n", "ext_acme-1"])
    expect(await api.query("query ($id: ID) { workspace(id: $id) { id } }", { id })).toEqual({
      workspace: { id: "ws_2" },
    });

  expect(await refusal(api.createWorkspace({ id: "2" }))).toBe("CONFLICT input.id");
  expect(await refusal(api.createWorkspace({ externalId: "acme-1" }))).toBe("CONFLICT input.externalId");
  expect(await refusal(api.createWorkspace({ id: "9007199254740992" }))).toBe("BAD_USER_INPUT input.id");
  expect(await refusal(api.createWorkspace({ name: " " }))).toBe("BAD_USER_INPUT input.name");
});

test("deleting a workspace ends its keys and frees its names", async () => {
  const { api, clock } = await startHookline();
  const workspaceId = await api.createWorkspace({ id: "7", externalId: "acme" });
  const owner = await api.createKey("OWNER", { workspaceId });
  const { event } = await owner.publish({ workspaceId: "ext_acme" });
  const remove = (id) => `mutation { deleteWorkspace(id: "${id}") { deletedId } }`;
  expect((await api.error(remove("ws_0"))).code).toBe("CONFLICT");
  await api.query(remove("ext_acme"));

  expect((await owner.error(viewer)).code).toBe("UNAUTHENTICATED");
  expect(await api.query(`{ workspace(id: 7) { id } event(id: "${event.id}") { id } }`)).toEqual({
    workspace: null,
    event: null,
  });
  expect(await refusal(api.publish({ workspaceId }))).toBe("NOT_FOUND input.workspaceId");
  await until(() => {
    clock.advance(1000);
    return api.createWorkspace({ id: "7" });
  });
  expect((await owner.error(viewer)).code).toBe("UNAUTHENTICATED");
  expect((await api.query("{ events(workspaceId: 7) { totalCount } }")).events.totalCount).toBe(0);
  expect(await refusal(api.publish({ workspaceId: "ext_acme" }))).toBe("NOT_FOUND input.workspaceId");
});

test("a key makes and revokes only keys within its permissions, reach and lifetime", async () => {
  const { api, clock } = await startHookline();
  const expiresAt = clock.iso(hour);
  const admin = await api.createKey("ADMIN", { expiresAt });
  for (const [role, input, expected] of [
    ["VIEWER", { expiresAt }, "allowed"],
    ["ADMIN", { expiresAt }, "allowed"],
    ["PUBLISHER", { expiresAt }, "FORBIDDEN input.role"],
    ["OWNER", { expiresAt }, "FORBIDDEN input.role"],
    ["OPERATOR", { expiresAt }, "FORBIDDEN input.role"],
    ["VIEWER", { expiresAt, allWorkspaces: true }, "FORBIDDEN input.allWorkspaces"],
    ["VIEWER", { expiresAt: clock.iso(hour + 1) }, "FORBIDDEN input.expiresAt"],
    ["VIEWER", {}, "FORBIDDEN input.expiresAt"],
  ]) {
    expect(await refusal(admin.createKey(role, input))).toBe(expected);
    const { keyId } = await api.createKey(role, input);
    expect(await refusal(admin.query(revoke(keyId)))).toMatch(expected.split(" ")[0]);
  }
  expect(await refusal(api.createKey("VIEWER", { expiresAt: clock.iso() }))).toBe(
    "BAD_USER_INPUT input.expiresAt",
  );
});

test("one key can publish for a whole application", async () => {
  const { api } = await startHookline();
  const publisher = await api.createKey("PUBLISHER", { allWorkspaces: true });
  const workspaceId = await api.createWorkspace();
  const { event } = await publisher.publish({ workspaceId });
  expect((await api.query(`{ event(id: "${event.id}") { workspace { id } } }`)).event.workspace.id).toBe(
    workspaceId,
  );
  expect(await refusal(api.createKey("OPERATOR", { workspaceId }))).toBe("BAD_USER_INPUT input.workspaceId");
});

test("a key works as people paste it, until it is revoked or expires", async () => {
  const { api, clock } = await startHookline();
  const [revoked, expiring] = [
    await api.createKey("VIEWER"),
    await api.createKey("VIEWER", { expiresAt: clock.iso(hour) }),
  ];
  for (const authorization of [`bearer ${revoked.token}`, `BEARER   ${revoked.token} `, revoked.token]) {
    const response = await api.post(JSON.stringify({ query: viewer }), { authorization });
    expect(await response.json()).toEqual({ data: { viewer: { id: revoked.keyId } } });
  }
  await expiring.query(viewer);
  await api.query(revoke(revoked.keyId));
  clock.advance(hour);
  expect((await revoked.error(viewer)).message).toMatch(/revoked/);
  expect((await expiring.error(viewer)).message).toMatch(/expired/);
  expect((await api.as("hl_unknown").error(viewer)).message).toMatch(/not known/);
  expect(
    await api.query("{ active: apiKeys { totalCount } all: apiKeys(activeOnly: false) { totalCount } }"),
  ).toEqual({
    active: { totalCount: 1 },
    all: { totalCount: 3 },
  });
});
