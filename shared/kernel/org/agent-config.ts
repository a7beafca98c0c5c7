import type { Config, Protocol } from "../../protocol/config.ts";
import { isVendorEngine, VENDOR_ENGINES } from "../../protocol/engines.ts";
import type { Harness } from "../../protocol/harness.ts";
import type { McpServers } from "../../protocol/mcp.ts";
import type { Employee } from "../../protocol/org.ts";
import {
  clientFor,
  configFor,
  modelFor,
  protocolOf,
  settingsOfRole,
} from "../../protocol/provider.ts";
import type { ModelClient } from "../../protocol/providers.ts";
import type { Role } from "../../protocol/role.ts";
import { narrowest, type Trust } from "../../protocol/trust.ts";
import type { Variables } from "../../protocol/variables.ts";
import { tune } from "../../roles/harness.ts";
import { type Org, roleOf } from "./org.ts";

/** How one role's agents are run: by its settings, or else its definition, or else the org's. */
export interface AgentConfig {
  role: Role;
  /** With the role's own engine, provider, models and limits. */
  config: Config;
  model: string;
  api: Protocol;
  client: ModelClient;
  trust: Trust;
  env: Variables;
  /** The role's own. */
  mcpServers: McpServers;
}

export function agentConfigOf(
  org: Pick<Org, "config" | "roles">,
  employee: Employee,
  harness?: Harness,
): AgentConfig {
  return roleConfigOf(org, roleOf(org, employee), harness);
}

export function roleConfigOf(
  org: Pick<Org, "config">,
  defined: Role,
  harness?: Harness,
): AgentConfig {
  const role = harness ? tune(defined, harness) : defined;
  const set = settingsOfRole(org.config, role.name);
  const own = { ...set, engine: set.engine ?? role.engine, model: set.model ?? role.model };
  const { timeoutSeconds = org.config.beatTimeoutSeconds, ...limits } = role.limits ?? {};
  const config = {
    ...configFor({ ...org.config, roles: { [role.name]: own } }, role.name),
    beatTimeoutSeconds: timeoutSeconds,
    limits: { ...org.config.limits, ...limits },
  };
  const vendor = isVendorEngine(config.engine) ? VENDOR_ENGINES[config.engine] : undefined;
  return {
    role,
    config,
    model: modelFor(config, role.tier),
    api: vendor?.protocol ?? protocolOf(config),
    client: vendor?.client ?? clientFor(config),
    trust: narrowest(role.trust, set.trust),
    env: { ...role.env, ...set.env },
    mcpServers: { ...role.mcpServers, ...set.mcpServers },
  };
}

/** One config for each role that takes work. */
export function agentConfigsInUse(org: Pick<Org, "config" | "roles" | "employees">): AgentConfig[] {
  const working = org.employees.filter(
    (one) => !["learn", "evolve"].includes(roleOf(org, one).duty),
  );
  const byRole = new Map(working.map((employee) => [employee.role, employee]));
  return [...byRole.values()].map((employee) => agentConfigOf(org, employee));
}
