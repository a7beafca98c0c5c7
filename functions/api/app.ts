import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isRefusal, type Refusal, refuse } from "../../shared/kernel/core/refusal.ts";
import { SecretFilter } from "../../shared/kernel/org/secrets/filter.ts";
import { announceMasks, filterRequest } from "../../shared/kernel/org/secrets/requests.ts";
import type { Route } from "../../shared/protocol/routes/route.ts";
import { ROUTES, type RouteName } from "../../shared/protocol/routes.ts";
import { describeError } from "../../shared/protocol/text.ts";
import {
  explainInvalid,
  isTooDeep,
  parseJson,
  TOO_DEEP,
} from "../../shared/protocol/validation.ts";
import { VERSION } from "../../shared/protocol/version.ts";
import { bearerToken } from "../bearer.ts";
import { authenticate } from "./authenticate.ts";
import type { Host } from "./handlers/host.ts";
import { createHandlers } from "./handlers.ts";
import { createPages, protectBrowsers } from "./pages.ts";
import { problemResponse } from "./problems.ts";

/** Lambda takes 6 MB, and part of that goes to the event around the body. */
const MAX_BODY_BYTES = 5 * 1024 * 1024;

export interface ApiOptions extends Host {
  /** The folder of the built dashboard. */
  dashboard?: string;
  onError(error: unknown, path: string): void;
  /** Told of each request that moves a goal, with the id of the goal, the task or the beat. */
  onWork?(what: string, id: string): void;
}

/** Each handler's own type is checked against its route where it is written. */
type Handler = (request: object) => Promise<object>;

export function createApi(options: ApiOptions): Hono {
  const app = new Hono().use(protectBrowsers);
  const tooLarge = refuse("too_large", "The request is over the limit of 5 MB.");
  const limit = bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => problemResponse(tooLarge) });

  app.get("/health", (c) => c.json({ status: "ok", version: VERSION }));
  app.get("/v1/openapi.json", async (c) =>
    c.json((await import("./openapi.ts")).openApiDocument()),
  );

  const handlers = createHandlers(options);
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const route: Route = ROUTES[name];
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), limit, async (c) => {
      const result = await serve(c, route, handlers[name] as Handler, options);
      return isRefusal(result)
        ? problemResponse(result)
        : c.json(result, route.creates ? 201 : 200);
    });
  }

  if (options.dashboard !== undefined) app.route("/", createPages(options.dashboard));
  app.notFound(() => problemResponse(refuse("not_found", "No such route. See /v1/openapi.json.")));
  app.onError((error, c) => {
    options.onError(error, c.req.path);
    return problemResponse(refuse("internal", describeError(error)));
  });
  return app;
}

async function serve(
  c: Context,
  route: Route,
  handler: Handler,
  options: ApiOptions,
): Promise<object> {
  const token = bearerToken(c.req.raw.headers);
  const caller = await authenticate(options.ports, options.owner, token, route.access);
  if (isRefusal(caller)) return caller;
  const request = await parseRequest(c, route);
  if (isRefusal(request)) return request;
  const { origin } = new URL(options.url ?? c.req.url);
  const call = { ...request, ...caller, origin, idempotencyKey: c.req.header("idempotency-key") };
  const handle = async (given: object): Promise<object> => {
    const result = await handler(given);
    const id = tracedId(route, call, result);
    if (id !== undefined) options.onWork?.(`${c.req.method} ${route.path}`, id);
    return result;
  };
  if (!("person" in caller) || route.body === undefined || route.opaque) return await handle(call);

  const filtered = await filterRequest(await openFilter(options), request.body);
  if (isRefusal(filtered)) return filtered;
  const result = await handle({ ...call, body: filtered.body });
  if (!isRefusal(result)) await announceMasks(options.ports, filtered.masked, caller.person.name);
  return result;
}

/** Not for reads, renewals and logs, which are most requests and tell nothing. */
function tracedId(
  { method, path }: Route,
  call: { beat?: { id: string }; params?: { id?: string }; idempotencyKey?: string },
  result: { id?: string },
): string | undefined {
  if (method === "get" || isRefusal(result)) return undefined;
  if (/^\/v1\/runner\/(claim|landing|report)$/.test(path)) return call.beat?.id;
  return path.startsWith("/v1/tasks") ? (call.params?.id ?? result.id) : undefined;
}

async function openFilter({ ports, owner }: ApiOptions): Promise<SecretFilter> {
  const value = (await owner?.token()) ?? "";
  return await SecretFilter.open(ports, [{ reference: "the first admin token", value }]);
}

async function parseRequest(c: Context, route: Route): Promise<Record<string, unknown> | Refusal> {
  const body = route.body === undefined ? {} : parseJson((await c.req.text()) || "{}");
  if (body === undefined) return refuse("invalid", "The request's body is not valid JSON.");
  if (isTooDeep(body)) return refuse("invalid", TOO_DEEP);
  const raw = { params: c.req.param(), query: c.req.query(), body };
  const request: Record<string, unknown> = {};
  for (const part of ["params", "query", "body"] as const) {
    const parsed = route[part]?.safeParse(raw[part]);
    if (parsed?.error) return refuse("invalid", `Bad input: ${explainInvalid(parsed.error)}`);
    request[part] = parsed?.data;
  }
  return request;
}
