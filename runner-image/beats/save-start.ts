import type { JobOf } from "../../shared/protocol/runner.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { shelveWhole } from "../git/bundle.ts";
import { PushRefused } from "../git/remote.ts";
import { isWorkflowRefusal } from "../git/workflows.ts";
import { mask } from "../secrets/mask.ts";
import type { BeatContext } from "./context.ts";
import { trySave } from "./own-ref.ts";
import type { StartingPoint } from "./starting-point.ts";

const MAX_REFUSAL_CHARACTERS = 2000;

/** The commit that a work beat starts from, which the remote or else the org now has. */
export interface Start extends Pick<StartingPoint, "record"> {
  commit: string;
  /** Set if the remote will not take its files. It has the `parents`. */
  refused?: { reason: string; parents: string[] };
}

/**
 * Saves a task's earlier work, since a runner that recovers this beat's edits will need the commit
 * that they were made on. The remote may refuse a file of it, which only the agent can take out.
 */
export async function saveStart(
  context: BeatContext,
  { tip, goalTip = tip }: JobOf<"work">,
  { start, record }: StartingPoint,
): Promise<Start> {
  const { mirror, assignment, lease, redactor } = context;
  if (start === tip || (await failureOf(context, start)) === undefined)
    return { commit: start, record };

  // The file may be in an earlier checkpoint alone.
  const parents = [...new Set([goalTip, tip])];
  const message = `Unverified work before ${assignment.beat}\n`;
  const commit = await mirror.commit(await mirror.treeOf(start), parents, message + record);
  const failure = await failureOf(context, commit);
  if (failure === undefined) return { commit, record };

  await requirePushes(context, tip, message);
  await shelveWhole(mirror, lease, { commit, base: assignment.trustedBase, isStart: true });
  const reason = clip(mask(failure, redactor), MAX_REFUSAL_CHARACTERS);
  return { commit, record, refused: { reason, parents } };
}

/** A host may also hang up on a push that is too large, and give no reason. */
function failureOf(context: BeatContext, commit: string): Promise<string | undefined> {
  return trySave(context, commit).catch(describeError);
}

/** No agent is paid to mend its files while the remote refuses even a commit that changes none. */
async function requirePushes(
  { mirror, remote, assignment }: BeatContext,
  tip: string,
  message: string,
): Promise<void> {
  if (assignment.shelves) return;
  const probe = `${assignment.ownRef}-probe`;
  const unchanged = await mirror.commit(await mirror.treeOf(tip), [tip], message);
  const refusal = await remote.tryPush(unchanged, probe);
  if (refusal !== undefined && !isWorkflowRefusal(refusal)) throw new PushRefused(refusal);
  // What is left of it goes with the task's other refs.
  await remote.deleteRefs(probe).catch(() => undefined);
}
