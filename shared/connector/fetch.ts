import { proxiedFetch } from "../http/proxy.ts";
import { ServiceError } from "../kernel/core/connector.ts";
import type { Ports } from "../kernel/core/ports.ts";
import { MAX_PICTURE_BYTES } from "../protocol/pictures.ts";
import { VERSION } from "../protocol/version.ts";
import { type Answer, answered, unanswered } from "./trouble.ts";

const REQUEST_TIMEOUT_MS = 10_000;

/** Reads a failure from a reply, or gives undefined for a good one. */
export type FailureReader = (response: Response, body: string) => Answer | undefined;

/** No request outlasts its own time, or that of the call which it is part of. */
export function requestSignal(deadline: AbortSignal | undefined): AbortSignal {
  return AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), deadline ?? []].flat());
}

/**
 * A `fetch` for a service's API, whose reply has arrived whole and is no failure. Anything else is a
 * `ServiceError`. A redirect to another origin loses its `Authorization` header, and no other.
 */
export function serviceFetch(
  service: string,
  { ports, signal }: { ports: Pick<Ports, "clock">; signal?: AbortSignal },
  readFailure: FailureReader = httpFailure,
): typeof fetch {
  return async (input, init) => {
    const request = requestTo(service, input, init);
    request.headers.set("user-agent", `downbeat/${VERSION}`);
    const named = `${request.method} ${new URL(request.url).pathname}`;
    const asked = { service, request: named, now: ports.clock.now() };
    const [response, body] = await proxiedFetch(request, { signal: requestSignal(signal) })
      .then(async (reply) => [reply, await reply.text()] as const)
      .catch((error: unknown) => Promise.reject(unanswered(asked, error)));
    const failure = readFailure(response, body);
    if (failure !== undefined) throw answered(asked, failure);
    return new Response(body || null, response);
  };
}

/** The error for a bad header would quote it, and it may be a credential. */
function requestTo(service: string, ...parts: Parameters<typeof fetch>): Request {
  try {
    return new Request(...parts);
  } catch {
    throw new ServiceError(
      `No request to ${service} can be made. Check its credential for a line break or an odd character.`,
    );
  }
}

export const httpFailure: FailureReader = ({ ok, status, statusText, headers }, body) => {
  if (ok) return undefined;
  const waitMs = status === 429 ? Number(headers.get("retry-after")) * 1000 || 0 : undefined;
  return { status, message: body.trim() || statusText, waitMs };
};

/** It stops reading once the content is over the limit for pictures. */
export async function downloadPicture(
  service: string,
  url: string,
  { signal, headers }: { signal?: AbortSignal; headers?: Record<string, string> },
): Promise<Uint8Array> {
  const request = requestTo(service, url, { headers });
  const response = await proxiedFetch(request, { signal: requestSignal(signal) });
  if (!response.ok) throw new Error(`${service} answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_PICTURE_BYTES) break;
  }
  return Buffer.concat(chunks);
}
