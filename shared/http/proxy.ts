import type { Dispatcher } from "undici";

// Node's `fetch` takes no notice of HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Every call that leaves
// the machine is made through this file, which does.

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** By the variables' values, since a program that uses the library may change them. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

const exempt = new Set<string>();

/** For a server that this process has started, as the demo does its model. */
export function exemptFromProxy(url: string): void {
  exempt.add(new URL(url).host);
}

export const proxiedFetch: typeof fetch = async (input, init) =>
  await fetch(input, { ...init, ...(await throughProxy()) });

/** For a server that people run on their own machine, whose loopback no proxy could reach. */
export const fetchOwnServer: typeof fetch = (input, init) =>
  isLoopback(input instanceof Request ? input.url : input)
    ? fetch(input, init)
    : proxiedFetch(input, init);

export function isLoopback(url: string | URL): boolean {
  return LOOPBACK.test(new URL(url).hostname);
}

export function hasProxy(env = process.env): boolean {
  return Boolean(env.http_proxy || env.HTTP_PROXY || env.https_proxy || env.HTTPS_PROXY);
}

/** What to add to a request's options. Without a proxy that is nothing, and undici is not loaded. */
export async function throughProxy(env = process.env): Promise<RequestInit | undefined> {
  if (!hasProxy(env)) return undefined;
  const httpProxy = addressOf(env.http_proxy || env.HTTP_PROXY);
  const httpsProxy = addressOf(env.https_proxy || env.HTTPS_PROXY);
  const listed = env.no_proxy || env.NO_PROXY || "";
  if (listed.trim() === "*") return undefined;
  const proxies = { httpProxy, httpsProxy, noProxy: [listed, ...exempt].join(",") };
  const key = JSON.stringify(proxies);
  // Once bundled, a CommonJS package has only its default export.
  const dispatcher =
    dispatchers.get(key) ??
    import("undici").then(
      // Many proxies tunnel only to port 443, so plain HTTP is not tunnelled.
      (undici) => new undici.default.EnvHttpProxyAgent({ ...proxies, proxyTunnel: false }),
    );
  dispatchers.set(key, dispatcher);
  // Node's types name its own copy of undici, which takes this one's dispatchers too.
  return { dispatcher: await dispatcher } as unknown as RequestInit;
}

function addressOf(proxy = ""): string {
  const address = proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`;
  if (address === "" || URL.canParse(address)) return address;
  // The value is not quoted, since it may hold a password.
  throw new Error("HTTPS_PROXY or HTTP_PROXY is no address. Give one such as http://proxy:3128");
}
