import { setMaxListeners } from "node:events";
import { fetchOwnServer } from "../shared/http/proxy.ts";

/** Limits for a view that would sooner show nothing than wait for a deployed org. */
export interface RequestLimits {
  timeoutMs: number;
  /** Gives up the requests that are under way. */
  stop?: AbortSignal;
}

export function fetchWithTimeout({
  timeoutMs,
  stop,
}: RequestLimits): (request: Request) => Promise<Response> {
  if (stop) setMaxListeners(0, stop);
  return async (request) => {
    stop?.throwIfAborted();
    // Not `AbortSignal.any`, which on Node 20 can lose a timeout to the garbage collector.
    const own = new AbortController();
    const giveUp = (): void => own.abort(new Error(`no answer in ${timeoutMs / 1000} seconds`));
    const timer = setTimeout(giveUp, timeoutMs);
    stop?.addEventListener("abort", giveUp);
    try {
      const response = await fetchOwnServer(request, { signal: own.signal });
      return new Response((await response.text()) || null, response);
    } finally {
      clearTimeout(timer);
      stop?.removeEventListener("abort", giveUp);
    }
  };
}
