import type { Connection } from "../core/connector.ts";
import type { GoalReport, ThreadId } from "../core/tracker.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { rootOf } from "../goal/state.ts";
import { askersAmong, makesSomething } from "../goal/task.ts";
import { loadSnapshot, viewTask } from "../inspect/goal-view.ts";
import { repairsOf } from "../landing/published.ts";
import { lastMessageOf } from "../messages/list.ts";
import { Disclosure } from "../trust/disclosure.ts";
import { forForge } from "./confidential.ts";
import { isPrivate, mayQuoteOutput, withoutOutput } from "./public.ts";

/** What one service shows of the goal: the thread that it came from, its pull request, or both. */
export interface Display extends Connection {
  thread?: ThreadId;
  isAtForge: boolean;
}

export async function readGoalReport(
  kernel: Kernel,
  id: string,
  { tracker, forge, thread, isAtForge }: Display,
): Promise<GoalReport> {
  const { blobs } = kernel;
  const snapshot = await loadSnapshot(kernel, id);
  if (snapshot === undefined) throw new Error(`The ledger has lost the goal ${id}.`);
  const root = rootOf(snapshot);
  const below = [...snapshot.tasks.values()].filter(
    (task) => task !== root && makesSomething(task),
  );
  const repairs = repairsOf(snapshot);
  const heads = [root, ...repairs].flatMap(({ arrival }) => arrival?.head ?? []);
  const goal = await viewTask(blobs, snapshot, root);
  const views = await Promise.all(below.map((task) => viewTask(blobs, snapshot, task)));
  const isOpen =
    ![goal, ...views].some(mayQuoteOutput) ||
    (await isPrivate(tracker, forge ? undefined : thread));
  const tasks = isOpen ? views : views.map(withoutOutput);
  const last = await lastMessageOf(kernel, snapshot.goal);
  const shown = isOpen ? goal : withoutOutput(goal);
  // A reply answers the oldest question, so no approval may be shown in its place.
  const all = [root, ...below];
  const asker = askersAmong(all)[0] ?? all.find(({ hold }) => hold?.reason === "approval");
  const report = {
    lastMessage: last && { from: last.from, readBy: last.readBy },
    goal: shown,
    tasks,
    asking: [shown, ...tasks].find(({ id }) => id === asker?.id),
    lastRepair: tasks.find(({ id }) => id === repairs.at(-1)?.id),
    issue: snapshot.goal.issue,
    head: heads.includes(snapshot.goal.tip) ? snapshot.goal.tip : heads.at(-1),
  };
  return isAtForge ? await forForge(report, await Disclosure.of(kernel, snapshot)) : report;
}
