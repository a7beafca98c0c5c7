import type { BeatRequest } from "../local/beat-runner.ts";
import type { Copy, PastCommit } from "./copy.ts";

const REASON = "The commit that is replayed made these edits.";

/** In place of the agents: an author who makes a past commit again, and a judge who passes it. */
export async function standIn(
  { brief, checkout }: BeatRequest,
  copy: Copy,
  commit: PastCommit,
): Promise<unknown> {
  if (brief.kind === "judge") return { pass: true, score: 1, summary: "No judge was asked." };
  // To give no answer would leave the beat to an engine, and so to a model.
  if (brief.kind !== "work") throw new Error(`A replay has no stand-in for ${brief.kind}.`);
  await copy.applyTo(checkout, commit);
  return { summary: brief.task.intent.slice(0, 10_000), gradingEdits: REASON };
}
