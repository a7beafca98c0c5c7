import { Problem } from "./problem.ts";
import type { Route } from "./routes/route.ts";
import type { RouteInput, RouteName, RouteResponse } from "./routes.ts";
import { clip, describeError } from "./text.ts";
import { parseJson } from "./validation.ts";

const TIMEOUT_MS = 60_000;
/** API Gateway gives these in its own words, before a request gets to the API. */
const TURNED_AWAY: Record<number, string> = {
  413: "The request is over the limit of 5 MB.",
  429: "Downbeat is getting too many requests. Try again in a moment.",
};

export interface ClientOptions {
  url: string;
  /** Only the routes of signing in need none. */
  token?: string;
  /** Lets a local org answer in the same process. */
  fetch?: (request: Request) => Response | Promise<Response>;
}

export type ClientOf<Names extends RouteName> = {
  [Name in Names]: (
    input: RouteInput<Name> & { idempotencyKey?: string },
  ) => Promise<RouteResponse<Name>>;
};

export class ApiError extends Error {
  override readonly name = "ApiError";
  /** Undefined when no answer came, so the call may or may not have taken effect. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }

  get isTransient(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

interface Input {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  body?: unknown;
  idempotencyKey?: string;
}

/** A client for some of the routes. A runner starts sooner for not loading the others. */
export function clientOf<Names extends RouteName>(
  routes: Record<Names, Route>,
  options: ClientOptions,
): ClientOf<Names> {
  const methods = Object.entries<Route>(routes).map(([name, route]) => [
    name,
    (input: Input) => call(options, route, input),
  ]);
  return Object.fromEntries(methods) as ClientOf<Names>;
}

async function call(options: ClientOptions, route: Route, input: Input): Promise<unknown> {
  const { url, ...init } = buildRequest(options, route, input);
  let response: Response;
  let text: string;
  try {
    response = await (options.fetch ?? fetch)(new Request(url, init));
    text = await response.text();
  } catch (error) {
    throw new ApiError(`Cannot reach Downbeat at ${options.url}: ${describeError(error)}`);
  }
  const json = parseJson(text);
  const reply = route.response.safeParse(json);
  if (response.status < 300 && reply.success) return reply.data;
  const unexpected = `${options.url} did not answer as Downbeat does (${response.status}): ${text}`;
  throw new ApiError(
    Problem.safeParse(json).data?.detail ?? TURNED_AWAY[response.status] ?? clip(unexpected, 300),
    response.status,
  );
}

function buildRequest(
  options: ClientOptions,
  route: Route,
  input: Input,
): RequestInit & { url: URL } {
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent(String(input.params?.[name])),
  );
  const url = new URL(options.url.replace(/\/+$/, "") + path);
  for (const [name, value] of Object.entries(input.query ?? {})) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers: Record<string, string> = {};
  if (options.token !== undefined) headers.authorization = `Bearer ${options.token}`;
  if (input.body !== undefined) headers["content-type"] = "application/json";
  if (input.idempotencyKey !== undefined) {
    headers["idempotency-key"] = asHeaderValue(input.idempotencyKey);
  }
  return {
    url,
    method: route.method.toUpperCase(),
    headers,
    body: input.body === undefined ? undefined : JSON.stringify(input.body, keepBadNumbers),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
}

/** JSON would carry NaN as null, which takes a cap away. As text, it is refused. */
function keepBadNumbers(_: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** Printable ASCII passes unchanged, so that the CLI and `curl` agree on a key. */
function asHeaderValue(text: string): string {
  return text.replace(/[^\x20-\x7e]+/g, encodeURIComponent);
}
