import { hash, randomBytes } from "node:crypto";

// A token is 256 random bits, so a fast hash protects it as well as a slow one would.
export const hashToken = (token: string): string => hash("sha256", token);

export function newToken(): { token: string; tokenHash: string; tokenHint: string } {
  const token = `hl_${randomBytes(32).toString("hex")}`;
  return { token, tokenHash: hashToken(token), tokenHint: `hl_…${token.slice(-4)}` };
}

/** The token in an authorization value, however it was spaced and whether or not `Bearer` was typed. */
export const tokenOf = (authorization: string): string =>
  authorization.replace(/^\s*bearer(\s+|$)/i, "").trim();
