import { ProxyAgent } from "undici";
import type { ClientOptions } from "../../shared/protocol/call.ts";
import { type Network, proxyVariables } from "./network.ts";
import { openRelays } from "./relays.ts";

/** A network whose only way out is the egress proxy. Untrusted code gets relays, and no pass. */
export function sealedNetwork(proxy: string, firstPass: string): Network {
  const via = (pass: string): string => `http://pass:${pass}@${proxy}`;
  return {
    fetch: fetchThrough(via(firstPass)),
    async open(claim) {
      const { passes } = claim;
      if (passes === undefined) {
        throw new Error("The claim came without passes for the egress proxy.");
      }
      const upstreamProxyUrl = via(passes.agent);
      const toGateway = { dispatcher: new ProxyAgent(upstreamProxyUrl) };
      return {
        fetch: fetchThrough(via(passes.supervisor)),
        dispatcher: new ProxyAgent(via(passes.supervisor)),
        gitEnv: proxyVariables(via(passes.supervisor), ""),
        relays: await openRelays(claim, async () => ({ upstreamProxyUrl }), {
          toGateway,
          sharesLoopback: true,
        }),
      };
    },
  };
}

function fetchThrough(proxyUrl: string): ClientOptions["fetch"] {
  // Node's types name its own copy of undici, which takes this one's dispatchers too.
  const options = { dispatcher: new ProxyAgent(proxyUrl) } as unknown as RequestInit;
  return (request) => fetch(request, options);
}
