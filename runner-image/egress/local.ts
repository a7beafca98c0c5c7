import type { Environment } from "../process/environment.ts";
import { addressesOf } from "./addresses.ts";
import type { BeatNetwork, RelayTerms } from "./network.ts";
import { directRoute, type Route } from "./proxy.ts";
import { openRelays } from "./relays.ts";

/** On a laptop the egress proxy runs in the supervisor, for this beat alone. */
export function localNetwork(env: Environment): { open(terms: RelayTerms): Promise<BeatNetwork> } {
  return {
    open: async (terms) => ({ gitEnv: {}, relays: await openRelays(terms, routeFor(env)) }),
  };
}

/** Behind a company's proxy, a name may resolve only there. One that resolves here is checked. */
function routeFor(env: Environment): Route {
  const direct = directRoute(addressesOf);
  const outer = env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY;
  if (!outer) return direct;
  const upstreamProxyUrl = outer.includes("://") ? outer : `http://${outer}`;
  const exceptions = (env.no_proxy ?? env.NO_PROXY ?? "").toLowerCase().split(/[\s,]+/);
  return async (target, hosts) => {
    const way = await direct(target, hosts);
    const isExcepted = exceptions.some(
      (one) => one === "*" || `.${target.hostname}`.endsWith(`.${one.replace(/^\*?\./, "")}`),
    );
    return isExcepted || ("kind" in way && way.kind === "private") ? way : { upstreamProxyUrl };
  };
}
