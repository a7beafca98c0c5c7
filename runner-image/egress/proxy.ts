import type { LookupAddress, LookupOptions, lookup } from "node:dns";
import { Agent } from "node:http";
import { isIP } from "node:net";
import {
  type PrepareRequestFunctionOpts,
  type PrepareRequestFunctionResult,
  RequestError,
  Server,
} from "proxy-chain";
import { isListed } from "../../shared/protocol/hosts.ts";
import { isInternal, mayConnectTo } from "./addresses.ts";
import { isOwnAddress } from "./own-addresses.ts";

// proxy-chain knows its own error by the name of the class, which bundling changes.
Object.defineProperty(RequestError, "name", { value: "RequestError" });

export interface Target {
  hostname: string;
  port: number;
}

export type Objection =
  { kind: "unlisted" } | { kind: "unknown" } | { kind: "private"; address: string };

/** How to reach a listed host. */
export type Route = (
  target: Target,
  hosts: string[],
) => Promise<PrepareRequestFunctionResult | Objection>;

export interface ProxyOptions {
  host: string;
  port: number;
  /** The hosts that the holder of this password may reach, if the password is valid. */
  hostsOf(password: string): Promise<string[] | undefined>;
  route: Route;
  /** Set where the clients run on this very machine, and could connect to it anyway. */
  admitsOwn?: boolean;
  /** Returns what the client is told. */
  onRefusal(target: Target, why: Objection): string;
}

/** Starts the egress proxy, which lets a connection through only to a listed host. */
export async function startProxy(options: ProxyOptions): Promise<Server> {
  const { host, port } = options;
  const server = new Server({
    host,
    port,
    prepareRequestFunction: (request) => admit(options, request),
  });
  await server.listen();
  return server;
}

async function admit(
  { hostsOf, route, admitsOwn, onRefusal }: ProxyOptions,
  { password, hostname, port }: PrepareRequestFunctionOpts,
): Promise<PrepareRequestFunctionResult> {
  const hosts = await hostsOf(password);
  if (hosts === undefined) {
    return { requestAuthentication: true, failMsg: "The pass is missing, forged or expired." };
  }
  if (admitsOwn && isOwnAddress(hostname.replace(/^\[|\]$/g, ""))) return {};
  const target = { hostname, port };
  // The list is checked before any look-up, since a query for a made-up name can carry data out.
  const way = isListed(hosts, hostname, port)
    ? await route(target, hosts)
    : ({ kind: "unlisted" } as const);
  if ("kind" in way) throw new RequestError(onRefusal(target, way), 403);
  return way;
}

/**
 * A route straight to one of the host's IPv4 addresses, which `resolve` gives. The names in
 * `privateHosts` are the team's own, and so are trusted to lead into its network.
 */
export function directRoute(
  resolve: (name: string) => Promise<string[]>,
  privateHosts: string[] = [],
): Route {
  return async ({ hostname, port }, hosts) => {
    const addresses = isIP(hostname) ? [hostname] : await resolve(hostname).catch(() => []);
    const isOwn = isListed(privateHosts, hostname, port);
    const address = addresses.find(
      (one) => mayConnectTo(one, port, hosts) || (isOwn && isInternal(one)),
    );
    // No pool of connections, which would serve one pass with what another had opened.
    if (address !== undefined) return { dnsLookup: answerWith(address), httpAgent: new Agent() };
    return addresses[0] === undefined
      ? { kind: "unknown" }
      : { kind: "private", address: addresses[0] };
  };
}

/** The connection goes to the address that was checked, and not to a second look-up's. */
function answerWith(address: string): typeof lookup {
  type Callback = (error: null, answer: string | LookupAddress[], family?: number) => void;
  const answer = (_name: string, { all }: LookupOptions, callback: Callback): void =>
    all ? callback(null, [{ address, family: 4 }]) : callback(null, address, 4);
  return answer as typeof lookup;
}
