import type { TaskView } from "../../../../shared/protocol/task.ts";
import { useMayAct } from "../data/session.ts";
import { useTask } from "../task/history.ts";
import { type Foresight, foresee } from "./foresee.ts";

/** Undefined where this person can send nothing. */
export function useForesight(task: TaskView): Foresight | undefined {
  const goal = useTask(task.goal).data;
  const mayAct = useMayAct();
  return mayAct && goal && goal.experiment === undefined ? foresee(task, goal) : undefined;
}
