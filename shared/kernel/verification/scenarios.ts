import { z } from "zod";
import { depthOf, goalOf } from "../../ledger/ids.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { Scenario } from "../../protocol/brief.ts";
import type { PlannedScenario } from "../../protocol/results.ts";
import type { Blobs } from "../ports.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { getBlob, putBlob, wholeText } from "../texts.ts";
import type { GoalDraft } from "../work/goal-draft.ts";
import { type GoalState, parentOf, rootOf } from "../work/goal-state.ts";

/** A goal's are s1, s2 and so on. Each level of managers below has the next letter. */
export function storeScenarios(
  blobs: Blobs,
  planner: string,
  scenarios: PlannedScenario[],
): Promise<string> {
  const letter = "stuvw"[depthOf(planner)];
  const numbered = scenarios.map(
    (scenario, at): Scenario => ({ id: `${letter}${at + 1}`, ...scenario }),
  );
  return putBlob(blobs, goalOf(planner), JSON.stringify(numbered));
}

/** What a task is verified against: all that it planned, and its manager's that name it. */
export async function scenariosFor(
  blobs: Blobs,
  state: GoalState,
  task: Task,
): Promise<Scenario[]> {
  const ofManager = await plannedBy(blobs, parentOf(state, task));
  return [
    ...ofManager.filter((scenario) => scenario.task === task.label),
    ...(await plannedBy(blobs, task)),
  ];
}

async function plannedBy(blobs: Blobs, planner: Task | undefined): Promise<Scenario[]> {
  const delegation = planner?.delegation;
  if (delegation === undefined) return [];
  const all = z.array(Scenario).parse(JSON.parse(await getBlob(blobs, delegation.scenarios)));
  return all.filter(({ id }) => !delegation.droppedScenarios.includes(id));
}

/** What a task's worker is told anyway. */
export async function knownTexts(blobs: Blobs, state: GoalState, task: Task): Promise<string[]> {
  const intents = await Promise.all(
    [rootOf(state), task].map(({ intent }) => wholeText(blobs, intent)),
  );
  const { setup = "", test = "" } = state.repo.commands;
  return [...intents, ...task.criteria, setup, test];
}

/** Only a person can waive a scenario. */
export async function dropScenario(
  draft: GoalDraft,
  task: Task,
  id: string,
  person: string,
): Promise<Refusal | undefined> {
  for (const planner of [task, parentOf(draft, task)]) {
    if (planner?.delegation === undefined) continue;
    const { delegation } = planner;
    if (delegation.droppedScenarios.includes(id)) return undefined;
    if (!(await plannedBy(draft.command.ports.blobs, planner)).some((one) => one.id === id))
      continue;
    draft.put({
      ...planner,
      delegation: { ...delegation, droppedScenarios: [...delegation.droppedScenarios, id] },
    });
    draft.emit("scenario.dropped", task, `${person} dropped scenario ${id}`);
    return undefined;
  }
  return refuse("invalid", `${task.id} has no scenario "${id}". Its hold names the one to drop.`);
}
