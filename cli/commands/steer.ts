import type { Command } from "commander";
import { isExperimentId } from "../../shared/protocol/experiment.ts";
import type { RetryOptions, TaskView } from "../../shared/protocol/task.ts";
import { parseId, parseName } from "../arguments.ts";
import { withOrg } from "../connection.ts";
import type { Colors } from "../output.ts";
import { paragraphs } from "../render/table.ts";
import { renderHeadline, renderHold, renderKept } from "../render/task.ts";
import type { Actions, Connection, OrgSession, Session } from "../session.ts";
import { cancelExperiment } from "./experiments.ts";

const CANCEL_WAITS = "A push has begun. The cancel waits until git has said whether it landed.";

export function defineSteer(program: Command, { act, inOrg }: Actions): void {
  program
    .command("cancel")
    .description("stop a goal or a task, and all below it")
    .argument("<id>", "a goal, a task or an experiment", parseId)
    .action(act(cancel));
  program
    .command("retry")
    .description("reopen what failed or was cancelled, or clear its holds")
    .argument("<id>", "a goal or a task", parseId)
    .option("--note <text>", "a message to go with it, as `tell` sends")
    .option("--accept-red-baseline", "go on although the base commit fails its tests")
    .option("--drop-scenario <id>", "stop checking a hidden scenario that is faulty")
    .option("--publish", "publish the goal as a branch, in place of a merge or a pull request")
    .option("--onto <branch>", "carry the goal's work onto this branch, in place of its own base")
    .action(inOrg(retry));
  program
    .command("assign")
    .description("give a goal or a task to another employee, with its work so far")
    .argument("<id>", "a goal or a task", parseId)
    .argument("<name>", "the employee", parseName)
    .action(inOrg(assign));
}

async function cancel(session: Session, id: string): Promise<undefined> {
  if (isExperimentId(id)) return await cancelExperiment(session, id);
  await withOrg(session, async (connection) => {
    const task = await connection.api.cancel({ params: { id } });
    session.output.result(task, (colors) =>
      task.status === "cancelled"
        ? paragraphs(renderHeadline(task, colors), renderKept(task))
        : `${renderSteered(task, connection, colors)}\n${CANCEL_WAITS}`,
    );
  });
}

async function retry(org: OrgSession, id: string, options: RetryOptions): Promise<undefined> {
  const { note, acceptRedBaseline, dropScenario, publish, onto } = options;
  const body = { note, acceptRedBaseline, dropScenario, publish, onto };
  const task = await org.api.retry({ params: { id }, body });
  printSteered(org, (note && (await latestLinkedGoal(org, task.goal))) || task);
}

/** A note to finished work is taken up by the last of its linked goals. */
async function latestLinkedGoal(org: OrgSession, goal: string): Promise<TaskView | undefined> {
  const read = (id: string): Promise<TaskView> => org.api.getTask({ params: { id } });
  let latest = await read(goal);
  while (latest.continuedBy !== undefined) latest = await read(latest.continuedBy);
  return latest.id === goal ? undefined : latest;
}

async function assign(org: OrgSession, id: string, assignee: string): Promise<undefined> {
  printSteered(org, await org.api.assign({ params: { id }, body: { assignee } }));
}

export function printSteered(org: OrgSession, task: TaskView): void {
  org.output.result(task, (colors) => renderSteered(task, org, colors));
}

/** How a task stands after a person has changed it. */
export function renderSteered(task: TaskView, { local }: Connection, colors: Colors): string {
  const next = local && task.moving && `Go on with: downbeat resume ${task.goal}`;
  return [renderHeadline(task, colors), task.hold && renderHold(task.hold, colors), next]
    .filter(Boolean)
    .join("\n");
}
