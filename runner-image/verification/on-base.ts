import type { JobOf } from "../../shared/protocol/runner.ts";
import type { BeatContext } from "../beats/context.ts";
import { setUp } from "../beats/setup.ts";

/** Runs `visit`, which may set the base up. Each later step still gets a copy of the change. */
export async function visitBase<T>(
  context: BeatContext,
  { commit }: JobOf<"verify">,
  visit: () => Promise<T>,
): Promise<T> {
  const result = await visit();
  // Setup with secrets keeps a copy of its own, in the place of the change's.
  if (Object.keys(context.assignment.setupEnv).length > 0) {
    await setUp(context, commit);
    await context.sandbox.volume.remember();
  }
  return result;
}
