import { Reader } from "../../ledger/reader.ts";
import { pullsOnto, Threads } from "../../ledger/rows/github.ts";
import { Goals } from "../../ledger/rows/goal.ts";
import type { SignalOf } from "../../ledger/rows/hook.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import { publishedBranch } from "../landing/refs.ts";
import type { Ports } from "../ports.ts";
import { transact } from "../transact.ts";
import { type Handling, handled, ignored, threadId } from "./handling.ts";
import { oweTelling } from "./owe.ts";

/** Any beyond these are seen at their next regular look. */
const MAX_PULLS = 100;

/** Has the goals that an event may bear on look at their pull requests. */
export async function lookAgain(
  ports: Ports,
  repo: Repo,
  { branches, number }: SignalOf<"stirred">,
): Promise<Handling> {
  const reader = new Reader(ports.store);
  const thread =
    number === undefined ? undefined : await reader.get(Threads, threadId(repo.name, number));
  const ids = new Set(thread?.goal === undefined ? [] : [thread.goal]);
  for (const branch of branches) {
    const [, id = ""] = branch.split("/");
    const pulls =
      branch === publishedBranch(id)
        ? [{ sort: id }]
        : await reader.find({ ...pullsOnto(repo.name, branch), limit: MAX_PULLS });
    for (const { sort } of pulls) ids.add(sort);
  }
  const goals = await Promise.all([...ids].map((id) => reader.get(Goals, id)));
  const open = goals.flatMap((goal) =>
    goal?.repo === repo.name && goal.proposal && goal.endedAt === undefined ? goal.id : [],
  );
  for (const goal of open) await transact(ports, (command) => oweTelling(command, goal));
  if (open.length > 0) return handled(`It bears on ${open.join(", ")}.`);
  return ignored(`${repo.name} is registered, and no open goal of it is concerned.`);
}
