import { childId } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { firstLine } from "../../protocol/text.ts";
import { digest } from "../core/digest.ts";
import { isRefusal } from "../core/refusal.ts";
import { applyDecision, changeGoal } from "../goal/change.ts";
import { outOfRounds } from "../goal/hold-texts.ts";
import { childrenOf, type GoalState, rootOf } from "../goal/state.ts";
import { isFinal } from "../goal/task.ts";
import { hold, newTask } from "../goal/transitions.ts";
import { repairsOf } from "../landing/published.ts";
import type { PullContext } from "./context.ts";

/** Every command loads its whole goal. */
const MAX_REPAIRS = 100;

export interface Repair extends Pick<Task, "requester" | "requesterIdentity"> {
  /** What calls for it. One cause makes one repair. */
  cause: string;
  label: string;
  intent: string;
  /** The pull request's, which may have people's own commits by now. */
  head?: string;
  /** The base branch's tip, where the two conflict. */
  absorbs?: string;
  /** Nobody asked for this repair, so it waits until its cause is seen with no other one open. */
  isObserved?: boolean;
}

/** Gives a published goal one more task. Returns its id, unless it is not needed. */
export async function requestRepair(
  { kernel, goal: id, forge: { repairLimit } }: Omit<PullContext, "lookAgainIn">,
  repair: Repair,
): Promise<string | undefined> {
  const made = await changeGoal(kernel, id, async (draft) => {
    const { proposal, tip } = draft.goal;
    const cause = digest(repair.cause).slice(0, 12);
    const earlier = repairsOf(draft);
    const isBusy = !earlier.every(isFinal);
    if (proposal === undefined || isFinal(rootOf(draft)) || proposal.causes.includes(cause))
      return undefined;
    if ((isBusy && repair.isObserved) || earlier.length >= MAX_REPAIRS) return undefined;

    const task = repairTask(draft, repair);

    await applyDecision(draft, {
      task,
      goal: {
        proposal: { ...proposal, causes: [...proposal.causes, cause] },
        tip: (!isBusy && repair.head) || tip,
      },
      event: { type: "repair.requested", message: firstLine(repair.intent) },
    });
    if (earlier.length >= repairLimit.rounds)
      await draft.move(hold(task, outOfRounds(task, repairLimit), draft.now));
    return task.id;
  });
  return isRefusal(made) ? undefined : made;
}

/** A repair has all of its goal's obligations, since no gate of the goal's comes after it. */
function repairTask(state: GoalState, repair: Repair): Task {
  const { label, intent, absorbs, requester, requesterIdentity } = repair;
  const root = rootOf(state);
  const { priority, submittedAt, obligations } = root;
  const task = newTask({
    id: childId(root.id, childrenOf(state, root).length + 1),
    parent: root.id,
    label,
    intent: { text: intent },
    step: "work",
    assignee: root.delegation === undefined ? root.assignee : undefined,
    gates: root.gates?.filter(({ gate }) => gate === "risk"),
    lastAttempt: state.org.config.limits.attempts,
    createdAt: state.now,
    ...{ priority, submittedAt, obligations, absorbs },
  });
  return { ...task, repairs: true, requester, requesterIdentity };
}
