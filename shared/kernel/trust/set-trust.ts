import { mayAct, type Person } from "../../protocol/people.ts";
import { narrowest, type Trust } from "../../protocol/trust.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { changeTask } from "../goal/change.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { subtreeOf } from "../goal/state.ts";
import { isPastReturn } from "../goal/task.ts";
import { release } from "../goal/transitions.ts";
import { trustOf } from "./posture.ts";

export function setTrust(
  kernel: Kernel,
  id: string,
  trust: Trust,
  person: Person,
): Promise<undefined | Refusal> {
  return changeTask(kernel, id, async (draft, task) => {
    if (task.status === "done") return refuse("conflict", `${id} is done.`);
    if (subtreeOf(draft, task).some(isPastReturn)) {
      return refuse("conflict", `A push for ${id} has begun. Try again when it has ended.`);
    }
    if (narrowest(trust, task.trust) !== trust && !mayAct(person, "admin")) {
      return refuse("forbidden", `Only an admin can widen trust, and ${id} is ${task.trust}.`);
    }
    const changed = { ...(task.hold?.reason === "sandbox" ? release(task) : task), trust };
    const inForce = trustOf({ ...draft, tasks: new Map(draft.tasks).set(id, changed) }, changed);
    if (inForce !== trust) {
      const why = "it is below a task that is, or reads the output of one. Set that one first";
      return refuse("conflict", `${id} would still be ${inForce}: ${why}.`);
    }
    if (trust === (task.trust ?? "standard")) return undefined;
    await draft.move(changed);
    draft.emit("trust.changed", task, `${person.name} set its trust to ${trust}`);
    return undefined;
  });
}
