import type { Command } from "commander";
import type { Environment } from "../runner-image/process/environment.ts";
import { findProgram } from "../runner-image/process/find-program.ts";
import type { SandboxChoice } from "../runner-image/sandbox/choice.ts";
import { type AgentConfig, agentConfigsInUse } from "../shared/kernel/org/agent-config.ts";
import { BackendName, Config } from "../shared/protocol/config.ts";
import {
  explainMissingEngine,
  isVendorEngine,
  VENDOR_ENGINES,
} from "../shared/protocol/engines.ts";
import { explainMissingSecret, providerKey } from "../shared/protocol/provider.ts";
import { choice } from "./arguments.ts";
import { UsageError } from "./errors.ts";
import type { SandboxFlags } from "./local/sandbox-chooser.ts";
import type { Connection, OrgSession } from "./session.ts";

/** Adds the flags of every command that can start runners. */
export function withSandboxOptions(command: Command): Command {
  const backends = ["auto", ...BackendName.options];
  return command
    .addOption(choice("--sandbox <backend>", "in place of sandbox.backend", backends))
    .option("--gvisor", "run docker's or podman's containers under gVisor")
    .option("--unattended", 'refuse to run even if the backend is "none"');
}

export async function readAgentConfigs(
  { api }: Connection,
  choose = agentConfigsInUse,
): Promise<AgentConfig[]> {
  const [{ settings }, { items: employees }, { items: roles }] = await Promise.all([
    api.getConfig({}),
    api.listEmployees({}),
    api.listRoles({}),
  ]);
  return choose({ config: Config.parse(settings), employees, roles });
}

/** Why an engine of Downbeat's could not call a model from this process. */
export async function missingKey(
  { local }: Connection,
  agentConfigs: AgentConfig[],
): Promise<string | undefined> {
  for (const { config } of agentConfigs) {
    const key = providerKey(config);
    if (local === undefined || typeof config.engine === "object" || key === undefined) continue;
    if ((await local.ports.secrets.resolve(key)) !== undefined) continue;
    const other =
      " For another provider, export its key, such as OPENAI_API_KEY, and run `downbeat init` again.";
    const isDefault = config.provider.api === "anthropic" && config.provider.key === undefined;
    return explainMissingSecret("model key", key) + (isDefault ? other : "");
  }
  return undefined;
}

/** A container may have the program in its image, which only a beat can tell. */
export function missingEngine(
  agentConfigs: AgentConfig[],
  choice: SandboxChoice,
  env: Environment,
): string | undefined {
  if (choice.backend === "docker" || choice.backend === "podman") return undefined;
  const engines = agentConfigs.map(({ config }) => config.engine).filter(isVendorEngine);
  const missing = engines.find((engine) => !findProgram(VENDOR_ENGINES[engine].program, env));
  return missing && explainMissingEngine(missing);
}

export const NO_SANDBOX =
  "Agents and the repository's commands run as you, with no sandbox. Use Downbeat so only on " +
  "code and goals that you trust.";

export interface Readiness extends SandboxFlags {
  /** What is missing is only a warning, for a server that can be set up later. */
  lenient?: boolean;
  /** No agent will run. */
  agentless?: boolean;
}

/** Call this before starting runners. An org that runs elsewhere has its own keys and sandbox. */
export async function checkReadyToDrive(org: OrgSession, readiness: Readiness): Promise<void> {
  const { sandbox, gvisor, unattended, lenient, agentless } = readiness;
  const { local, env, output } = org;
  if (local === undefined) {
    if (sandbox === undefined && !gvisor) return;
    throw new UsageError("--sandbox and --gvisor are for a local org. A deployed one has its own.");
  }
  local.sandboxes.flags = { sandbox, gvisor, unattended };
  const [chosen, agentConfigs] = await Promise.all([
    local.chooseSandbox(),
    agentless ? [] : readAgentConfigs(org),
  ]);
  if (chosen.refusal !== undefined) throw new UsageError(chosen.refusal);
  const problem = (await missingKey(org, agentConfigs)) ?? missingEngine(agentConfigs, chosen, env);
  if (problem !== undefined && !lenient) throw new UsageError(problem);
  if (problem !== undefined) output.notice(`Warning: ${problem}`);
  if (chosen.backend === "none") output.notice(`Warning: ${NO_SANDBOX}`);
}
