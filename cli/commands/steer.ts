import type { Command } from "commander";
import type { Client } from "../../shared/protocol/client.ts";
import type { RetryOptions, TaskView } from "../../shared/protocol/task.ts";
import { parseId, parseUsd } from "../arguments.ts";
import { withOrg } from "../connection.ts";
import { renderHeadline, renderHold } from "../render/task.ts";
import type { Act, Session } from "../session.ts";

export function defineSteer(program: Command, act: Act): void {
  program
    .command("cancel")
    .description("stop a goal or a task, and all below it")
    .argument("<id>", "a goal or a task", parseId)
    .action(act(cancel));
  program
    .command("retry")
    .description("reopen what failed or was cancelled, or clear its holds")
    .argument("<id>", "a goal or a task", parseId)
    .option("--note <text>", "an answer or a hint, for its next brief")
    .option("--accept-red-baseline", "go on although the base commit fails its tests")
    .option("--drop-scenario <id>", "stop checking a hidden scenario that is faulty")
    .action(act(retry));
  program
    .command("budget")
    .description("change spending caps")
    .command("raise")
    .description("raise a goal's cap, or the cap on each beat of a task")
    .argument("<id>", "a goal or a task", parseId)
    .argument("<usd>", "the new cap", parseUsd)
    .option("--beat", "on a goal: raise the cap on each of its own beats")
    .action(act(raise));
}

async function cancel(session: Session, id: string): Promise<undefined> {
  const task = await withOrg(session, ({ api }) => api.cancel({ params: { id } }));
  const late =
    task.status !== "cancelled" && "Its push has begun. It is cancelled only if that fails.";
  session.output.result(task, (colors) =>
    [renderHeadline(task, colors), late].filter(Boolean).join("\n"),
  );
}

function retry(session: Session, id: string, options: RetryOptions): Promise<undefined> {
  const { note, acceptRedBaseline, dropScenario } = options;
  return unblock(session, (api) =>
    api.retry({ params: { id }, body: { note, acceptRedBaseline, dropScenario } }),
  );
}

function raise(
  session: Session,
  id: string,
  usd: number,
  { beat }: { beat?: boolean },
): Promise<undefined> {
  return unblock(session, (api) => api.raiseBudget({ params: { id }, body: { usd, beat } }));
}

export async function unblock(
  session: Session,
  change: (api: Client) => Promise<TaskView>,
): Promise<undefined> {
  await withOrg(session, async ({ api, local }) => {
    const task = await change(api);
    const next = local && task.moving && `Go on with: downbeat resume ${task.goal}`;
    session.output.result(task, (colors) =>
      [renderHeadline(task, colors), task.hold && renderHold(task.hold, colors), next]
        .filter(Boolean)
        .join("\n"),
    );
  });
}
