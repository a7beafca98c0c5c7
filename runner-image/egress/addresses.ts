import { lookup } from "node:dns/promises";
import ipaddr from "ipaddr.js";
import { isListed } from "../../shared/protocol/hosts.ts";

/**
 * Anyone can point a name at a private or link-local address, such as a metadata service's. So such
 * an address is allowed only if it is itself listed, whatever name led there.
 */
export function mayConnectTo(address: string, port: number, hosts: string[]): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" || isListed(hosts, parsed.toString(), port);
}

/** An address that a company's network may use. A machine's own, and link-local ones, are not. */
export function isInternal(address: string): boolean {
  return (
    ipaddr.isValid(address) &&
    ["private", "carrierGradeNat"].includes(ipaddr.process(address).range())
  );
}

/** Resolves a name as this machine does, hosts file included. */
export async function addressesOf(name: string): Promise<string[]> {
  return (await lookup(name, { all: true, family: 4 })).map(({ address }) => address);
}
