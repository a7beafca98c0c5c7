import type { GateRequest } from "../../protocol/approvals.ts";
import { goesBy } from "../../protocol/people.ts";
import { readerOf } from "../core/ports.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { changeTask } from "../goal/change.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { isPlanning } from "../goal/task.ts";
import { findMisspelling } from "../org/access/misspelling.ts";
import { loadRoster, memberNamed } from "../org/access/roster.ts";
import { applyRevision, revisionProblem, whyFixed } from "./done.ts";

/** The rules then hold the task when it comes to that gate, or at once if it is there. */
export async function openGate(
  kernel: Kernel,
  id: string,
  request: GateRequest,
  by: string,
): Promise<undefined | Refusal> {
  const misspelling = await findMisspelling(readerOf(kernel), request.approvers ?? []);
  if (misspelling !== undefined) return misspelling;
  return await changeTask(kernel, id, async (draft, task) => {
    const { gate, approvers } = request;
    const revision = { add: [{ kind: "approval" as const, by: approvers }], remove: [] };
    const requester = memberNamed(await loadRoster(draft.command), draft.goal.requester);
    const problem =
      whyFixed(task) ??
      (draft.goal.experiment && `${id} is part of an experiment, which has no gates`) ??
      (gate === "result" ? revisionProblem(task, revision) : undefined) ??
      (gate === "plan" && !isPlanning(task) && !task.delegation
        ? `${id} is not a manager's, so it has no plan`
        : undefined) ??
      (gate === "risk" && approvers?.every((name) => goesBy(requester, name))
        ? `${draft.goal.requester} requested it, and may not approve it`
        : undefined);
    if (problem !== undefined) return refuse("conflict", `${problem}.`);
    if (task.gates?.some((one) => one.gate === gate && String(one.approvers) === String(approvers)))
      return undefined;

    draft.emit("gate.opened", task, `${by} opened its ${gate} gate`);
    if (gate === "result") await applyRevision(draft, task, revision, by);
    else await draft.move({ ...task, gates: [...(task.gates ?? []), { ...request, by }] });
    return undefined;
  });
}
