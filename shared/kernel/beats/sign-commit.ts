import type { Beat } from "../../ledger/rows/beat.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import { Repos } from "../../ledger/rows/org.ts";
import type { NewCommit } from "../../protocol/commits.ts";
import type { BeatKind } from "../../protocol/task.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, LEASE_LOST, type Refusal, refuse } from "../core/refusal.ts";
import { loadConfig } from "../org/org.ts";
import { codeHostOf } from "../org/repositories/remote.ts";

/** No agent runs in these. */
const MAY_SIGN: BeatKind[] = ["baseline", "land", "trial"];

/** Has the repository's host make a commit and sign it. That moves no ref, so it is safe to repeat. */
export async function signOnHost(
  ports: Ports,
  beat: Beat,
  wanted: NewCommit,
): Promise<{ commit: string } | Refusal> {
  if (beat.end !== undefined) return LEASE_LOST;
  const reader = readerOf(ports);
  const [goal, config] = await Promise.all([reader.get(Goals, beat.id), loadConfig(reader)]);
  const repo = goal?.hostSigns && (await reader.get(Repos, goal.repo));
  const signer = repo && codeHostOf(ports, config, repo.url)?.signatures?.signer;
  if (!repo || !signer || !MAY_SIGN.includes(beat.kind))
    return refuse("forbidden", "The repository's host signs no commit of this beat.");
  const commit = await signer.sign({ ports, config }, repo, wanted);
  return isRefusal(commit) ? commit : { commit };
}
