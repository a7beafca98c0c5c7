import { hostname } from "node:os";

/**
 * For `NO_PROXY`. No list suits every client: some know no ranges, and some want `[::1]`, on which
 * httpx fails whole. A request that still comes to the proxy is told by `isOwnAddress`.
 */
export function ownNames(): string {
  const names = ["localhost", ".localhost", "127.0.0.1", "127.0.0.0/8", "0.0.0.0", "::1"];
  return [...new Set([...names, hostname()])].join(",");
}

/**
 * Whether a host is an address of the machine itself that a client may miss in that list. None
 * misses 127.0.0.1, so one that asks the proxy for it means the proxy's own.
 */
export function isOwnAddress(host: string): boolean {
  return (
    host !== "127.0.0.1" && /^(127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}|0\.0\.0\.0|::1?)$/.test(host)
  );
}
