import { grammarOf } from "./languages.ts";
import type { Node } from "./node.ts";

const MAX_LENGTH = 1_100_000;
const MAX_MILLISECONDS = 10_000;

export interface Syntax {
  root: Node;
  /** How many places the grammar did not understand. New syntax can cause some in a valid file. */
  errors: number;
}

/**
 * Nothing for an unknown language, or for a file that is too large, too deeply nested or too slow
 * to parse. `deadline` is on the clock of `performance.now()`.
 */
export async function parse(
  path: string,
  text: string,
  deadline = Number.POSITIVE_INFINITY,
): Promise<Syntax | undefined> {
  const grammar = grammarOf(path);
  if (grammar === undefined || text.length > MAX_LENGTH) return undefined;
  const { parseWith } = await import("./tree-sitter.ts");
  return await parseWith(grammar, text, Math.min(deadline, performance.now() + MAX_MILLISECONDS));
}
