import { goalOf } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import type { Scenario } from "../../protocol/brief.ts";
import type { OracleResult } from "../../protocol/results.ts";
import { plural } from "../../protocol/text.ts";
import type { Blobs } from "../ports.ts";
import { putBlob } from "../texts.ts";
import type { Decision } from "../work/decision.ts";
import type { GoalState } from "../work/goal-state.ts";
import { advance } from "../work/transitions.ts";
import { isChange } from "./suite.ts";

/** Once for each task, so that its repairs are held to the same tests. */
export function needsOracle({ org, goal }: GoalState, task: Task): boolean {
  if (goal.replay?.ablation === "no-scenarios" || goal.replay?.ablation === "solo") return false;
  const isNewWork = isChange(task) && task.absorbs === undefined;
  return org.config.verification.oracles && isNewWork && task.oracle === undefined;
}

/** Its tests and probes become hidden scenarios of the task. */
export async function afterOracle(
  blobs: Blobs,
  task: Task,
  { tests, probes }: OracleResult,
): Promise<Decision> {
  const scenario = (id: string, when: string, then: string, check: string): Scenario => ({
    id,
    given: "the change",
    when,
    then,
    check,
  });
  const all = [
    ...tests.map((one, at) => scenario(`o${at + 1}`, "it is tested", one.criterion, one.check)),
    ...probes.map((one, at) => ({
      ...scenario(`p${at + 1}`, "it is probed", one.behaviour, one.command),
      probe: true,
    })),
  ];
  const scenarios = await putBlob(blobs, goalOf(task.id), JSON.stringify(all));
  const message = `${plural(tests.length, "test")}, ${plural(probes.length, "probe")}`;
  return {
    task: { ...advance(task, "verify"), oracle: { scenarios, droppedScenarios: [] } },
    event: { type: "oracle.written", message },
  };
}
