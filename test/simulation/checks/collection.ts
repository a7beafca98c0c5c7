import { goalOf, isFinal } from "./ledger.ts";
import { checkWork } from "./work.ts";

const NEEDED = "gc removes nothing that is needed";
const KEPT_ROWS = ["goal", "beat", "events", "message", "approval", "receipt", "event", "account"];

/** What must hold of `gc` after every commit. */
export function checkCollection(world, changes) {
  for (const { kind, before, after } of changes) {
    if (after === undefined) {
      if (KEPT_ROWS.includes(kind)) world.fail(NEEDED, `a ${kind} row is gone`);
    } else if (kind === "goal" && after.collectedAt !== before?.collectedAt)
      checkMark(world, after);
    else if (kind === "task") checkNotReopened(world, after);
    else if (kind === "events") noteCollector(world, after.events);
  }
}

/** Its pull request may yet be merged, and its librarian then runs. */
function checkNotReopened(world, task) {
  const { collectedAt } = world.ledger.goals.get(goalOf(task.id));
  if (collectedAt && !isFinal(task) && task.step !== "learn")
    world.fail(NEEDED, `${task.id} is ${task.status}, and its goal was collected`);
}

function noteCollector(world, events) {
  for (const { type, message } of events) {
    if (type === "goal.collected" && message.startsWith("by "))
      world.note(`a goal is collected by ${message === "by retention" ? "retention" : "a person"}`);
  }
}

function checkMark(world, { id, collectedAt }) {
  const { ledger } = world;
  if (!collectedAt) world.fail(NEEDED, `${id} is no longer marked as collected`);
  checkWork(world, { id });
  const open = ledger.tasksOf(id).find((task) => !isFinal(task));
  if (open) world.fail(NEEDED, `${id} was collected while ${open.id} was ${open.status}`);
  for (const other of ledger.goals.values()) {
    const follows = !other.continues && other.after?.some((one) => goalOf(one.id) === id);
    if (follows && !other.collectedAt && ledger.tasks.get(other.id).status !== "done")
      world.fail(NEEDED, `${id} was collected while ${other.id} could still build on it`);
  }
}

export function checkRefRemoval(world, ref, commit) {
  const { git, github, ledger } = world;
  const [, goal] = /\/downbeat\/(\w+)\//.exec(ref) ?? [];
  if (!ledger.goals.get(goal)?.collectedAt) world.fail(NEEDED, `${ref} is of no collected goal`);
  const isBranch = ref.startsWith("refs/heads/");
  world.note(`gc removes ${isBranch ? "a merged branch" : "a checkpoint"}`);
  const isMerged =
    git.contains(git.resolve(), commit) ||
    github.pulls.some(({ mergedHead }) => mergedHead === commit);
  if (isBranch && !isMerged) world.fail(NEEDED, `${ref} was not merged`);
}

export function checkBlobRemoval(world, key) {
  const { goals, beats } = world.ledger;
  const [, goal, folder, beat] = key.split("/");
  if (!goals.get(goal)?.collectedAt) world.fail(NEEDED, `${key} is of no collected goal`);
  if (!["logs", "outputs", "shelf"].includes(folder) || beats.get(beat)?.end?.outcome === "landed")
    world.fail(NEEDED, `${key} is evidence`);
  if (folder === "logs") world.note("gc removes a log");
}
