import type { Beat } from "../../ledger/rows/beat.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import type { Config } from "../../protocol/config.ts";
import type { Assignment, CacheRequest } from "../../protocol/runner.ts";
import { digest } from "../core/digest.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { LEASE_LOST, type Refusal, refuse } from "../core/refusal.ts";
import { repoOf } from "../goal/state.ts";
import { isBaseline } from "../goal/task.ts";
import { loadOrg } from "../org/org.ts";

/**
 * An entry belongs to one baseline. A replay has none, since it must not see what was made from
 * later commits. A `land` beat fills none, since its runner may have run other goals' changes.
 */
export function cacheAccess(config: Config, goal: Goal, { kind }: Beat): Assignment["setupCache"] {
  const hasBaseline = isBaseline({ step: kind }) || goal.baseline?.beat !== undefined;
  if (!config.setupCache || goal.replay !== undefined || !hasBaseline) return undefined;
  return kind === "land" ? "use" : "fill";
}

export async function cacheAddress(
  ports: Ports,
  beat: Beat,
  { name, use }: CacheRequest,
): Promise<{ url: string } | Refusal> {
  const reader = readerOf(ports);
  const [org, goal] = await Promise.all([loadOrg(reader), reader.get(Goals, beat.id)]);
  if (beat.end !== undefined || goal === undefined) return LEASE_LOST;
  const access = cacheAccess(org.config, goal, beat);
  if (access === undefined || (use === "write" && access !== "fill"))
    return refuse("forbidden", `This beat may not ${use} the setup cache.`);
  const key = `${digest(repoOf(org, goal).url).slice(0, 32)}-${name}`;
  return { url: await ports.cache.addressOf(key, use) };
}
