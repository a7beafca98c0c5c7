import type { Environment } from "../process/environment.ts";

const VISIT_MS = 10_000;
const MAX_REDIRECTS = 5;
const MAX_BYTES = 5_000_000;

export interface Visit {
  /** Where it was redirected to. */
  redirects: string[];
  /** Absent if the server gave none. */
  text?: string;
}

/**
 * Asks for a document, or with HEAD only where a download is. It sends no credential, and goes no
 * further than `mayAsk` lets it.
 */
export async function visit(
  start: string,
  method: "GET" | "HEAD",
  env: Environment,
  mayAsk: (url: string) => boolean,
): Promise<Visit> {
  // Once bundled, a CommonJS package has only its default export.
  const { EnvHttpProxyAgent, request } = (await import("undici")).default;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    maxResponseSize: MAX_BYTES,
  });
  const options = {
    method,
    dispatcher,
    signal: AbortSignal.timeout(VISIT_MS),
    headers: { "user-agent": "downbeat" },
  };
  const redirects: string[] = [];
  try {
    for (let url = start; mayAsk(url) && redirects.length < MAX_REDIRECTS; ) {
      const { statusCode, headers, body } = await request(url, options);
      const text = await body.text();
      if (statusCode === 200) return { redirects, text };
      if (Math.floor(statusCode / 100) !== 3 || typeof headers.location !== "string") break;
      url = new URL(headers.location, url).href;
      redirects.push(url);
    }
  } catch {
    // Its hosts are then named by the baseline that is refused them.
  } finally {
    await dispatcher.destroy();
  }
  return { redirects };
}
