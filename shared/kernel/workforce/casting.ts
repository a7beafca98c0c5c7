import type { Config, Protocol } from "../../protocol/config.ts";
import { isVendorEngine, VENDOR_ENGINES } from "../../protocol/engines.ts";
import type { Employee } from "../../protocol/org.ts";
import { configFor, modelFor, protocolOf, settingsOfRole } from "../../protocol/provider.ts";
import type { Trust } from "../../protocol/trust.ts";
import type { Variables } from "../../protocol/variables.ts";
import { roleOf } from "../../roles/roles.ts";
import type { Org } from "../org/org.ts";

/** How one role's agents are run. */
export interface Casting {
  role: string;
  /** With the role's own engine, provider and models. */
  config: Config;
  model: string;
  api: Protocol;
  trust?: Trust;
  env?: Variables;
}

export function castingOf(org: Pick<Org, "config">, employee: Employee): Casting {
  const { role } = employee;
  const config = configFor(org.config, role);
  const { trust, env } = settingsOfRole(org.config, role);
  const { engine } = config;
  const api = isVendorEngine(engine) ? VENDOR_ENGINES[engine].protocol : protocolOf(config);
  return { role, config, model: modelFor(config, roleOf(employee).tier), api, trust, env };
}

/** One for each role that takes work. */
export function castingsInUse(org: Pick<Org, "config" | "employees">): Casting[] {
  const working = org.employees.filter((one) => !["learn", "evolve"].includes(roleOf(one).duty));
  const byRole = new Map(working.map((employee) => [employee.role, employee]));
  return [...byRole.values()].map((employee) => castingOf(org, employee));
}
