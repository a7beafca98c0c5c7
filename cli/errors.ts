import { ApiError } from "../shared/protocol/client.ts";
import { FileProblem } from "../shared/protocol/front-matter.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, held: 3, interrupted: 130 } as const;

/** The user's to mend. Its message names the cause and the next step. */
export class UsageError extends Error {}

export function exitCodeFor(error: unknown): number {
  const refused = error instanceof ApiError && !error.isTransient;
  return refused || error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

export function asUsageError<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof FileProblem ? new UsageError(error.message) : error;
  }
}
