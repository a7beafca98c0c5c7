import { FetchHttpHandler } from "@smithy/fetch-http-handler";
import { throughProxy } from "../http/proxy.ts";

const TIMEOUT_MS = 10_000;

/** Node's `fetch` adds the same length again, and undici refuses the header that results. */
class NodeFetchHandler extends FetchHttpHandler {
  override handle(
    ...[request, options]: Parameters<FetchHttpHandler["handle"]>
  ): ReturnType<FetchHttpHandler["handle"]> {
    const { "content-length": _, ...headers } = request.headers;
    return super.handle(Object.assign(request.clone(), { headers }), options);
  }
}

/** The settings with which an AWS client on a person's machine follows HTTPS_PROXY. */
export async function awsThroughProxy(): Promise<{ requestHandler?: FetchHttpHandler }> {
  const init = await throughProxy();
  if (init === undefined) return {};
  const options = { requestTimeout: TIMEOUT_MS, requestInit: () => init };
  return { requestHandler: new NodeFetchHandler(options) };
}
