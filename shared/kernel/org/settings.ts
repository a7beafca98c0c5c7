import { Charters } from "../../ledger/rows/org.ts";
import { Config, type Settings, webhookOf } from "../../protocol/config.ts";
import { findRawSecretInServers } from "../../protocol/mcp.ts";
import { ORG } from "../../protocol/names.ts";
import { isAtVendor } from "../../protocol/provider.ts";
import { PROVIDERS } from "../../protocol/providers.ts";
import type { Role } from "../../protocol/role.ts";
import { explainInvalid } from "../../protocol/validation.ts";
import { findRawSecret } from "../../protocol/variables.ts";
import { findRawSecretIn } from "../../protocol/workspace.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { announce } from "./announce.ts";
import { NOT_FOUNDED } from "./found.ts";
import { putSettings } from "./listening.ts";
import { isObject, mergePatch } from "./merge-patch.ts";
import { loadOrg } from "./org.ts";

export const MAX_SETTINGS_BYTES = 100_000;

export interface ConfigView {
  settings: Settings;
  effective: Config;
}

export async function readSettings(ports: Ports): Promise<ConfigView> {
  const settings = (await readerOf(ports).get(Charters, ""))?.settings ?? {};
  return { settings, effective: Config.parse(settings) };
}

export function patchSettings(
  ports: Ports,
  patch: Settings,
  by: string,
): Promise<ConfigView | Refusal> {
  return transact(ports, async (command) => {
    const { charter, roles } = await loadOrg(command);
    if (charter === undefined) return NOT_FOUNDED;
    const view = mergeSettings(charter.settings, patch, roles);
    if (isRefusal(view)) return view;
    putSettings(command, charter, view.settings);
    const keys = changedKeys(charter.settings, view.settings).join(", ");
    if (keys !== "") announce(command, "config.changed", ORG, `${by} changed ${keys}`);
    await command.oweAnew({ kind: "review-goals" });
    return view;
  });
}

/** As dotted paths. */
export function changedKeys(before: Settings, after: Settings): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].sort().flatMap((key) => {
    const [was = {}, is = {}] = [before[key], after[key]];
    if (isObject(was) && isObject(is))
      return changedKeys(was, is).map((inner) => `${key}.${inner}`);
    return JSON.stringify(was) === JSON.stringify(is) ? [] : key;
  });
}

/** Applies a merge patch, and checks the result as a whole. */
export function mergeSettings(
  current: Settings,
  patch: Settings,
  roles?: Role[],
): ConfigView | Refusal {
  const carried = carryOver(current, patch);
  if (isRefusal(carried)) return carried;
  const settings = mergePatch(carried, patch);

  const config = Config.safeParse(settings);
  if (!config.success)
    return refuse("invalid", `Bad configuration: ${explainInvalid(config.error)}`);
  const problem = findProblem(config.data, roles);
  if (problem !== undefined) return refuse("invalid", `Bad configuration: ${problem}`);
  if (Buffer.byteLength(JSON.stringify(settings)) > MAX_SETTINGS_BYTES) {
    return refuse("too_large", "The configuration is over the limit of 100 KB.");
  }
  return { settings, effective: config.data };
}

function findProblem(config: Config, known?: Role[]): string | undefined {
  const roles = Object.entries(config.roles);
  const names = known?.map(({ name }) => name);
  const [unknown] = roles.find(([name]) => names?.includes(name) === false) ?? [];
  if (unknown !== undefined)
    return `roles: unknown role "${unknown}". Choose one of: ${names?.join(", ")}.`;
  const raws = roles.flatMap(([name, { env, mcpServers }]) => [
    findRawSecret(`roles.${name}.env`, env),
    findRawSecretInServers(`roles.${name}.mcpServers`, mcpServers),
  ]);
  const webhook = findRawSecret("notify", { WEBHOOK: webhookOf(config) ?? "" });
  return findRawSecretIn(config) ?? webhook?.replace(".WEBHOOK", "") ?? raws.find(Boolean);
}

/**
 * On a change of provider, neither may the old key reach the new one, nor an address be dropped
 * unseen.
 */
function carryOver(current: Settings, patch: Settings): Settings | Refusal {
  const { provider: before, ...rest } = current;
  const { provider: after } = patch;
  if (!isObject(before) || !isObject(after)) return current;
  if (before.api === undefined || after.api === undefined || before.api === after.api)
    return leavesVendor(current, after)
      ? mergePatch(current, { provider: { key: null } })
      : current;
  if (before.baseUrl === undefined || "baseUrl" in after) return rest;
  const whole = `downbeat config set provider '{ "api": "…", "baseUrl": "…", "key": "ref:env/…" }'`;
  return refuse(
    "invalid",
    `provider.baseUrl was set for another API. Give it again, or null: ${whole}`,
  );
}

/** `init` names the vendor's own variable as the key, which no person meant for another server. */
function leavesVendor(current: Settings, { baseUrl }: Settings): boolean {
  if (typeof baseUrl !== "string" || !URL.canParse(baseUrl)) return false;
  const { provider } = Config.parse(current);
  const vendor = PROVIDERS[provider.api];
  return (
    provider.key === `ref:env/${vendor.keyVariable}` &&
    isAtVendor(vendor, provider.baseUrl) &&
    !isAtVendor(vendor, baseUrl)
  );
}
