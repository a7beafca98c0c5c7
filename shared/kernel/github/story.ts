import { Reader } from "../../ledger/reader.ts";
import type { Goal } from "../../ledger/rows/goal.ts";
import type { TaskView } from "../../protocol/task.ts";
import { loadPicture, viewTask } from "../inspect/goal-view.ts";
import type { Ports } from "../ports.ts";
import { rootOf } from "../work/goal-state.ts";
import { makesSomething } from "../work/transitions.ts";
import { repairsOf } from "./rules.ts";

/** All that GitHub is told of a goal comes from its views, which have no hidden scenario. */
export interface Story {
  goal: TaskView;
  /** All below it, in order. */
  tasks: TaskView[];
  lastRepair?: TaskView;
  issue: Goal["issue"];
  /** The latest commit of ours on its branch. */
  head?: string;
}

export async function readStory({ store, blobs, clock }: Ports, id: string): Promise<Story> {
  const picture = await loadPicture(new Reader(store), id, clock.now());
  if (picture === undefined) throw new Error(`The ledger has lost the goal ${id}.`);
  const root = rootOf(picture);
  const below = [...picture.tasks.values()].filter((task) => task !== root && makesSomething(task));
  const repairs = repairsOf(picture);
  const heads = [root, ...repairs].flatMap(({ arrival }) => arrival?.head ?? []);
  const tasks = await Promise.all(below.map((task) => viewTask(blobs, picture, task)));
  return {
    goal: await viewTask(blobs, picture, root),
    tasks,
    lastRepair: tasks.find(({ id }) => id === repairs.at(-1)?.id),
    issue: picture.goal.issue,
    head: heads.includes(picture.goal.tip) ? picture.goal.tip : heads.at(-1),
  };
}
