import type { Task } from "../../ledger/rows/task.ts";
import type { Hold } from "../../protocol/task.ts";
import { plural } from "../../protocol/text.ts";

export function outOfRounds({ id }: Task, rounds: number): Hold {
  return {
    reason: "github",
    detail: `The pull request has had its ${plural(rounds, "repair")} (\`github.rounds\`). Retry to pay for this one too.`,
    next: `downbeat retry ${id}`,
  };
}

export function unopened({ id }: Task, cause: string): Hold {
  return {
    reason: "github",
    detail:
      `Its branch is published, but the pull request could not be opened. ${cause}\nThat is tried ` +
      `again by itself. To do without one: \`downbeat retry ${id} --publish\`.`,
    next: `downbeat retry ${id}`,
  };
}
