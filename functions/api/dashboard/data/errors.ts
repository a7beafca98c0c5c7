import { ApiError } from "../../../../shared/protocol/client.ts";
import { PROBLEM_STATUS, type ProblemCode } from "../../../../shared/protocol/problem.ts";

export function isProblem(error: unknown, code: ProblemCode): error is ApiError {
  return error instanceof ApiError && error.status === PROBLEM_STATUS[code];
}

/** What was last read of such a thing is no longer true, and is not merely old. */
export function isGone(error: Error | null): boolean {
  return isProblem(error, "not_found");
}
