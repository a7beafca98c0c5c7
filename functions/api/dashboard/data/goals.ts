import type { Client } from "../../../../shared/protocol/client.ts";
import type { GoalFilter, GoalSummary } from "../../../../shared/protocol/org.ts";

export interface Matches {
  items: GoalSummary[];
  cursor?: string;
  /** How many requests it took. */
  reads: number;
}

interface Wanted extends GoalFilter {
  cursor?: string;
  limit: number;
}

/**
 * Latest first, by when they finished or else were submitted. The API searches a bounded stretch at
 * a time, so this reads on until it has `limit` goals or has seen them all.
 */
export async function findGoals(
  api: Client,
  wanted: Wanted,
  signal: AbortSignal,
): Promise<Matches> {
  const found: Matches = { items: [], cursor: wanted.cursor, reads: 0 };
  do {
    signal.throwIfAborted();
    const limit = wanted.limit - found.items.length;
    const page = await api.listGoals({
      query: { ...wanted, order: "finished", cursor: found.cursor, limit },
    });
    found.items.push(...page.items);
    found.cursor = page.cursor;
    found.reads++;
  } while (found.cursor !== undefined && found.items.length < wanted.limit);
  return found;
}

/** A goal that moves between two reads can be in both. */
export function withoutRepeats(goals: GoalSummary[]): GoalSummary[] {
  return [...new Map(goals.map((goal) => [goal.id, goal])).values()];
}
