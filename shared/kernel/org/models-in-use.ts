import type { Config } from "../../protocol/config.ts";
import { modelFor } from "../../protocol/provider.ts";
import { type AgentConfig, agentConfigOf } from "./agent-config.ts";
import type { Org } from "./org.ts";

/** The models that judge a change beside the reviewer's own. A panel has one for each seat. */
export function otherJudgesOf(config: Config): { cheapModel?: string; panel?: string[] } {
  const { panel } = config.verification;
  const { judges: count = 0, models = [modelFor(config, "balanced")] } = panel || {};
  const seats = Math.max(count, models.length);
  const judges = Array.from({ length: seats }, (_, at) => models[at % models.length] ?? "");
  return {
    cheapModel: config.judgeTiers ? modelFor(config, "fast") : undefined,
    panel: panel ? judges : undefined,
  };
}

/** One config for each model that each hired role may call. */
export function modelsInUse(org: Pick<Org, "config" | "roles" | "employees">): AgentConfig[] {
  const byRole = new Map(org.employees.map((employee) => [employee.role, employee]));
  return [...byRole.values()].flatMap((employee) => {
    const own = agentConfigOf(org, employee);
    const { cheapModel, panel } = own.role.duty === "review" ? otherJudgesOf(own.config) : {};
    const models = [own.model, own.config.models.fast ?? [], cheapModel ?? [], panel ?? []].flat();
    return [...new Set(models)].map((model) => ({ ...own, model }));
  });
}
