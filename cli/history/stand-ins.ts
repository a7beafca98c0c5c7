import { isProductSource } from "../../runner-image/integrity/file-kinds.ts";
import type { Brief } from "../../shared/protocol/brief.ts";
import { type Declaration, MAX_DECLARATIONS } from "../../shared/protocol/results.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { BeatRequest } from "../local/beat-runner.ts";
import type { Copy, PastCommit } from "./copy.ts";

const MAX_SUMMARY_CHARACTERS = 10_000;

/** In place of the agents: an author who makes a past commit again, and a judge who passes it. */
export async function standIn(
  { brief, checkout }: BeatRequest,
  copy: Copy,
  commit: PastCommit,
): Promise<unknown> {
  if (brief.kind === "judge") {
    const edits = brief.edits?.map(({ path }) => ({ path, accepted: true }));
    return { pass: true, score: 1, summary: "No judge was asked.", edits };
  }
  // To give no answer would leave the beat to an engine, and so to a model.
  if (brief.kind !== "work") throw new Error(`A replay has no stand-in for ${brief.kind}.`);
  await copy.applyTo(checkout, commit);
  const changed = (await copy.changes(commit.parent, commit.id)).map(({ path }) => path);
  const summary = clip(brief.task.intent, MAX_SUMMARY_CHARACTERS);
  return { summary, gradingEdits: declare(changed, brief) };
}

/** Declares as many files as it may, first those that the monitor has named or is likely to. */
export function declare(changed: string[], { notes }: Pick<Brief, "notes">): Declaration[] {
  const named = [...notes.join("\n").matchAll(/^- (.+?)(?::\d+)?: /gm)].map(
    ([, path = ""]) => path,
  );
  const paths = new Set([
    ...named,
    ...changed.filter((path) => !isProductSource(path)),
    ...changed,
  ]);
  const reason = "The commit that is replayed makes this edit.";
  return [...paths].slice(0, MAX_DECLARATIONS).map((path) => ({ path, reason }));
}
