import { goalOf, isFinal } from "./ledger.ts";
import { checkMessagesAtRest } from "./messages.ts";
import { checkBills } from "./money.ts";
import { checkThreadsAtRest } from "./threads.ts";
import { checkWork } from "./work.ts";

/** Duties for a later day, or that watch an open pull request. */
function isLasting({ goals, tasks }, { kind, goal }) {
  const isWatching = kind === "tell-github" && goals.get(goal).proposal?.pull;
  return kind === "wake" || (isWatching && !isFinal(tasks.get(goal)));
}

/** What keeps the org from being at rest, if anything does. */
export function unrestIn({ ledger, fleet, cloud, chat, now }) {
  const moving = [...ledger.tasks.values()].find((task) => !isSettled(ledger, task));
  if (moving)
    return `${moving.id} is ${moving.status}, with ${JSON.stringify(moving.hold ?? moving.step)}`;
  if (ledger.liveBeats().length > 0) return "a lease is left";
  if (ledger.slots.size > 0) return "a slot is left";
  if (fleet.containers.size > 0) return `the container of ${[...fleet.containers][0].beat} is left`;
  const lender = [
    ...ledger.accounts.values(),
    ...[...ledger.goals.values()].map(({ budget }) => budget),
  ].find(({ lent }) => lent > 0);
  if (lender) return "a reservation is left";
  const owed = [...ledger.owed.values()].find(
    ({ duty, dueAt, tries }) => dueAt <= now || tries > 0 || !isLasting(ledger, duty),
  );
  if (owed) return `${JSON.stringify(owed)} is still owed`;
  if (chat.undelivered > 0) return "the chat has a webhook to resend";
  return cloud.running > 0 ? "a function is running" : undefined;
}

/** Final, or it waits for a person: itself, or through work that does. */
function isSettled(ledger, task) {
  if (isFinal(task)) return true;
  if (task.beat || task.pool || task.notBefore) return false;
  if (task.status === "held") return standsStill(ledger, task);
  return waitsForPerson(ledger, goalOf(task.id));
}

/** A hold whose cause has passed must go by itself. */
function standsStill(ledger, { hold }) {
  if (hold.reason === "provider_limit") return false;
  if (hold.reason === "paused")
    return ledger.employees.get(hold.next.split(" ").at(-1)).status === "paused";
  if (hold.reason === "approval")
    return ledger.approvals.get(hold.next.split(" ").at(-1)).status === "pending";
  if (hold.shortage === undefined) return true;
  const { account, needs } = hold.shortage;
  const { cap, total } = ledger.accounts.get(account) ?? {};
  const { budget } = ledger.goals.get(hold.next.split(" ")[3]) ?? {
    budget: { cap: cap.amount, spent: total.spent },
  };
  return budget.cap - budget.spent < needs;
}

function waitsForPerson(ledger, goal) {
  const { after = [], proposal } = ledger.goals.get(goal);
  const isWaiting = ({ status }) => status === "held" || (status === "in_review" && proposal.pull);
  const isOpen = (id) => !isFinal(ledger.tasks.get(id));
  return (
    ledger.tasksOf(goal).some(isWaiting) ||
    after.some(({ id }) => isOpen(id) && waitsForPerson(ledger, goalOf(id)))
  );
}

export function checkEnd(world) {
  const { ledger, truth } = world;
  for (const [id, intent] of truth.accepted) {
    if (ledger.tasks.get(id)?.intent.text !== intent)
      world.fail("no accepted task is lost", `${id} is not in the ledger`);
  }
  for (const { parent, status } of ledger.tasks.values()) {
    if (parent === undefined) world.note(`a goal ends as ${status}`);
  }
  for (const goal of ledger.goals.values()) checkWork(world, goal);
  checkBills(world);
  checkMessagesAtRest(world);
  checkThreadsAtRest(world);
}
