import {
  type DefaultRequestOptions,
  defaultOptionsHandler,
  type FormattedResponse,
  type RequesterType,
  type ResourceOptions,
  type ResponseBodyTypes,
} from "@gitbeaker/requester-utils";
import { httpFailure, requestSignal, serviceFetch } from "../connector/fetch.ts";
import { answered, unanswered } from "../connector/trouble.ts";
import { proxiedFetch } from "../http/proxy.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { parseJson } from "../protocol/validation.ts";
import { GITLAB } from "./settings.ts";

export type Call = Pick<ServiceCall, "ports" | "config"> & { signal?: AbortSignal };

/** Gitbeaker's own requester waits and tries again by itself, which here is the kernel's to do. */
export function requesterFor(call: Call): (resource: ResourceOptions) => RequesterType {
  return (resource) => {
    const by =
      (method: string): RequesterType["get"] =>
      (endpoint, options) =>
        send(call, resource, endpoint, { ...options, method });
    return {
      get: by("GET"),
      post: by("POST"),
      put: by("PUT"),
      patch: by("PATCH"),
      delete: by("DELETE"),
    };
  };
}

async function send<Body extends ResponseBodyTypes>(
  call: Call,
  resource: ResourceOptions,
  endpoint: string,
  options: DefaultRequestOptions,
): Promise<FormattedResponse<Body>> {
  const { method, headers, body, searchParams } = await defaultOptionsHandler(resource, options);
  const url = new URL(`${resource.url.replace(/\/$/, "")}/${endpoint}`);
  url.search = searchParams ?? "";
  const response = options.asStream
    ? await openStream(call, url, headers)
    : await serviceFetch(GITLAB.title, call)(url, { method, headers, body });
  const reply = options.asStream ? response.body : await jsonOf(response, url);
  const { status } = response;
  // GitLab hides items after it has cut the pages. Gitbeaker ends a list too soon if its first is empty.
  const page = Array.isArray(reply) && reply.length === 0 && response.headers.get("x-next-page");
  if (page) {
    const next = { ...options, searchParams: { ...options.searchParams, page } };
    return await send(call, resource, endpoint, next);
  }
  return { body: reply as Body, status, headers: Object.fromEntries(response.headers) };
}

async function jsonOf(response: Response, { pathname }: URL): Promise<unknown> {
  const text = await response.text();
  const json = parseJson(text);
  if (json !== undefined || text === "") return json;
  throw new ServiceError(`The reply from ${pathname} is not GitLab's. Check \`gitlab.url\`.`);
}

/** For a reply that may be larger than memory. */
async function openStream(
  { ports, signal }: Call,
  url: URL,
  headers: Record<string, string> | undefined,
): Promise<Response> {
  const asked = { service: GITLAB.title, request: `GET ${url.pathname}`, now: ports.clock.now() };
  const response = await proxiedFetch(url, { headers, signal: requestSignal(signal) }).catch(
    (error: unknown) => Promise.reject(unanswered(asked, error)),
  );
  const failure = httpFailure(response, "");
  if (failure === undefined) return response;
  await response.body?.cancel();
  throw answered(asked, failure);
}
