import { describeLeftOut, type LeftOut } from "../../shared/protocol/change.ts";
import { reportable } from "../../shared/protocol/credentials.ts";
import type { JobOf, Outcome, Report } from "../../shared/protocol/runner.ts";
import { isGreen } from "../../shared/protocol/suite.ts";
import { list, quoted } from "../engines/markup.ts";
import conflictsNotice from "../engines/notices/conflicts.md";
import recoveredNotice from "../engines/notices/recovered.md";
import refusedNotice from "../engines/notices/refused.md";
import { runAgent } from "../engines/run-agent.ts";
import { unresolvedFiles } from "../git/merge.ts";
import { shownDiff } from "../git/shown-diff.ts";
import { discardVolume } from "../process/unsaved.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { BeatContext } from "./context.ts";
import { byFile } from "./declarations.ts";
import { fileDocument, readDocument } from "./document.ts";
import { refused, reportLeftOut, withEarlier } from "./left-out.ts";
import { type Start, saveStart } from "./save-start.ts";
import { findSetAside } from "./set-aside.ts";
import { setUp } from "./setup.ts";
import { startingPoint } from "./starting-point.ts";
import { recoverUnsaved } from "./unsaved.ts";

export async function work(context: BeatContext, job: JobOf<"work">): Promise<Report> {
  const { mirror, lease } = context;
  const { tip } = job;
  const { start, notices, lost } = await resumeWork(context, job);
  // A red setup does not end the beat: the agent may have broken it, and can mend it.
  const runs = (await setUp(context, start.commit)).filter((run) => !isGreen(run));

  const checkpoints = await Checkpoints.begin(context, job, start);
  const [run] = await Promise.allSettled([
    runAgent(context, "work", job.agent, { base: tip, runs, notices }).then((ran) =>
      fileDocument(context, job, ran),
    ),
  ]);
  // However the agent ended, its edits are pushed first.
  const { head, unadded, credentials, leftOut: files } = await checkpoints.finish();
  const aside = lease.signal.aborted ? [] : await findSetAside(context).catch(() => []);
  const isAnswered = run.status === "fulfilled" && run.value.kind === "answered";
  const found = reportLeftOut(context, [
    ...(isAnswered ? [] : unadded.map(refused)),
    ...aside,
    ...files,
  ]);
  const leftOut = await withEarlier(context, head, found, [...lost, ...(job.leftOut ?? [])]);
  const diff = await shownDiff(mirror, tip, head);
  const ownDiff = start.commit === tip ? undefined : await shownDiff(mirror, start.commit, head);
  if (run.status === "rejected" && !lease.signal.aborted) throw run.reason;

  const commit = diff === "" ? undefined : head;
  const report = { diff: commit && diff, ownDiff, leftOut };
  if (run.status === "rejected") return { ...report, outcome: { kind: "interrupted" } };
  if (run.value.kind === "failed") return { ...report, outcome: run.value };

  const unresolved = commit === undefined ? [] : await unresolvedFiles(mirror, tip, commit);
  const isDocument = commit !== undefined && job.agent.facts.task.outcome !== "code";
  const { document, unread = [] } = isDocument ? await readDocument(mirror, tip, commit) : {};
  const change = { base: tip, commit, unresolved, credentials: reportable(credentials) };
  const { result, screenshots } = run.value;
  if (Array.isArray(result.gradingEdits)) {
    const { checkout } = context.sandbox.volume.paths;
    result.gradingEdits = byFile(
      result.gradingEdits,
      checkout,
      await mirror.changedPaths(tip, head),
    );
  }
  const outcome: Outcome = {
    kind: "worked",
    result,
    screenshots,
    ...change,
    unadded: [...unadded, ...unread],
  };
  return { ...report, outcome, document };
}

/** Puts all of the task's earlier work in one commit, and only then deletes the copies on disk. */
async function resumeWork(
  context: BeatContext,
  job: JobOf<"work">,
): Promise<{ start: Start; notices: string[]; lost: LeftOut[] }> {
  const { unsaved } = context;
  const { commits, lost: dropped } = await recoverUnsaved(context, job);
  const lost = reportLeftOut(context, dropped);
  const point = await startingPoint(context, job, commits);
  const start = await saveStart(context, job, point).catch((cause: unknown) => {
    const place = unsaved.length > 0 ? `, and is left in ${unsaved.join(" and ")}` : "";
    throw new Error(`The earlier work could not be pushed${place}`, { cause });
  });
  for (const volume of unsaved) await discardVolume(volume);
  const notices = [
    ...list(recoveredNotice.trim(), lost.map(describeLeftOut)),
    ...list(conflictsNotice.trim(), point.conflicts),
    ...(start.refused ? [refusedNotice + quoted("host")(start.refused.reason)] : []),
  ];
  return { start, notices, lost };
}
