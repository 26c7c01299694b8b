import type { IncomingMessage, ServerResponse } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const folder = fileURLToPath(new URL("../dashboard", import.meta.url));

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

function setHeaders(response: ServerResponse, path: string): void {
  response.setHeader("content-security-policy", contentSecurityPolicy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "no-referrer");
  // An asset's name holds a hash of its content.
  if (/^\/assets\/.+\.(js|css)$/.test(path))
    response.setHeader("cache-control", "max-age=31536000, immutable");
}

/** Serves the built dashboard. The handler returns false, having sent nothing, if the request is not for it. */
export function createDashboardFiles(): (request: IncomingMessage, response: ServerResponse) => boolean {
  // `dev` looks for a file when it is asked for. A listing made at the start would not survive a rebuild.
  const options = { dev: true, etag: true, setHeaders };
  const files = sirv(folder, options);
  // The browser app knows its own pages, so any address that a browser navigates to gets it.
  const pages = sirv(folder, { ...options, single: true });

  return (request, response) => {
    if (request.method !== "GET" && request.method !== "HEAD") return false;
    // The files are small, and sirv throws on a malformed range.
    delete request.headers.range;
    let isServed = true;
    (request.headers.accept?.includes("text/html") ? pages : files)(request, response, () => {
      isServed = false;
    });
    return isServed;
  };
}
