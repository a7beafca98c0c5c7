import { isIPv4 } from "node:net";
import { addressesOf, mayConnectTo } from "../runner-image/egress/addresses.ts";
import type { Asking, Proposal } from "../runner-image/registries/detect-hosts.ts";
import { isObject } from "../shared/kernel/org/merge-patch.ts";
import { Config, type Settings } from "../shared/protocol/config.ts";
import { covers, patternFor } from "../shared/protocol/hosts.ts";

/**
 * The change to `sandbox.allowedHosts`. Unasked, only a local org that has no such setting gets any
 * hosts, and only the registries that the user's own tools use.
 */
export async function hostSettings(
  { own, files, all }: Proposal,
  set: Settings,
  { builtIn, isAllowed }: Asking,
): Promise<Settings> {
  const isUnset = !(isObject(set.sandbox) && "allowedHosts" in set.sandbox);
  if (!isAllowed && (builtIn || !isUnset)) return {};
  const names = [...own, ...files, ...(isAllowed ? all.filter(isPublic) : [])];
  const allowed = Config.parse(set).sandbox.allowedHosts;
  const wanted = new Set([...names, ...(builtIn ? [] : await addressesFor(own, files))]);
  const added = [...wanted].filter((host) => !covers(allowed, host));
  return added.length > 0 ? { sandbox: { allowedHosts: [...allowed, ...added] } } : {};
}

/** A repository's files must not open this machine or its network, by naming an address there. */
function isPublic(host: string): boolean {
  const [name = ""] = host.split(":");
  return isIPv4(name) ? mayConnectTo(name, 0, []) : name !== "localhost";
}

/**
 * The proxy needs a company's private addresses listed. A public registry cannot open one by naming
 * it, and nor can a repository.
 */
async function addressesFor(own: string[], files: string[]): Promise<string[]> {
  const addresses = await privateAddresses(own);
  return addresses.length > 0 ? [...addresses, ...(await privateAddresses(files))] : [];
}

async function privateAddresses(hosts: string[]): Promise<string[]> {
  const found = hosts.map(async (host) => {
    const [name = "", port = "443"] = host.split(":");
    const addresses = await addressesOf(name).catch(() => []);
    const closed = addresses.filter((address) => !mayConnectTo(address, Number(port), []));
    return closed.map((address) => patternFor(address, Number(port)));
  });
  return (await Promise.all(found)).flat();
}

export function notesOnHosts({ own, files, all, unasked }: Proposal): string[] {
  const closed = all.filter((host) => !isPublic(host) && ![...own, ...files].includes(host));
  return [
    ...unasked.map(
      (manager) =>
        `No ${manager} is here to say where its registry is. \`--allow-hosts\` downloads one to ` +
        "ask. If that fails, allow the hosts that the first baseline names.",
    ),
    ...closed.map(
      (host) => `${host} is private, so it is allowed only if you add it to sandbox.allowedHosts.`,
    ),
  ];
}
