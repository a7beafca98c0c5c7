import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { SIGN_IN_PATH } from "../../shared/protocol/sign-in.ts";
import { errorCode } from "../../shared/protocol/text.ts";

/** The first parts of the dashboard's paths. Its own router tells them apart. */
const VIEWS = ["goals", "tasks", "team", "routines", "lessons", "stats"];

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const SELF = ["'self'"];
const NONE = ["'none'"];

/** For every answer of the API. With Trusted Types and no policy, no string can become markup. */
export const protectBrowsers: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    // A goal's pictures are read with a token, and shown from memory.
    imgSrc: [...SELF, "data:"],
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: "DENY",
});

/** Serves the built dashboard. Its files need no token, since all data comes from the API. */
export function createPages(folder: string): Hono {
  const app = new Hono();
  for (const path of ["/", SIGN_IN_PATH, ...VIEWS.map((view) => `/${view}/*`)]) {
    app.get(path, (c) => send(c, join(folder, "index.html"), "no-cache"));
  }
  // An asset's name has the hash of its content.
  app.get("/assets/:name{[\\w-]+\\.(?:js|css|svg)}", (c) =>
    send(c, join(folder, "assets", c.req.param("name")), "public, max-age=31536000, immutable"),
  );
  // A person who mistypes an address gets the dashboard's own page for that.
  app.get("*", (c) =>
    /^\/(v\d|assets\/)/.test(c.req.path) || !c.req.header("accept")?.includes("text/html")
      ? c.notFound()
      : send(c, join(folder, "index.html"), "no-cache", 404),
  );
  return app;
}

/** The build leaves each file compressed, because API Gateway's HTTP APIs compress nothing. */
async function send(
  c: Context,
  path: string,
  caching: string,
  status: 200 | 404 = 200,
): Promise<Response> {
  let packed: Buffer;
  try {
    packed = await readFile(`${path}.gz`);
  } catch (error) {
    if (["ENOENT", "ENAMETOOLONG"].includes(errorCode(error) ?? "")) return await c.notFound();
    throw error;
  }
  const takesGzip = /\bgzip\b/.test(c.req.header("accept-encoding") ?? "");
  return c.body(new Uint8Array(takesGzip ? packed : gunzipSync(packed)), status, {
    "content-type": TYPES[extname(path)] ?? "application/octet-stream",
    "cache-control": caching,
    vary: "accept-encoding",
    ...(takesGzip && { "content-encoding": "gzip" }),
  });
}
