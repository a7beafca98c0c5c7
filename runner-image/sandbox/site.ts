import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hostOf } from "../../shared/protocol/hosts.ts";
import type { Endpoint } from "../shim/protocol.ts";
import type { Site } from "./backend.ts";
import { layOut } from "./box.ts";

export function vaultIn(directory: string): string {
  return join(directory, "supervisor");
}

/** Makes the folders of a beat. `directory` must have no link in it. */
export function prepareSite(given: Omit<Site, "vault" | "writable">): Site {
  const { root: _, ...open } = layOut(given.directory);
  const site = { ...given, vault: vaultIn(given.directory), writable: Object.values(open) };
  mkdirSync(site.vault, { recursive: true, mode: 0o700 });
  for (const folder of site.writable) mkdirSync(folder, { recursive: true });
  return site;
}

export function endpointOf(url: string): Endpoint {
  const [host = "", port] = hostOf(url).split(":");
  return { host, port: Number(port) };
}
