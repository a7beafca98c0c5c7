import {
  type JobOf,
  MAX_DIFF_BYTES,
  type Outcome,
  type Report,
} from "../../shared/protocol/runner.ts";
import { isGreen } from "../../shared/protocol/suite.ts";
import conflictsNotice from "../engines/notices/conflicts.md";
import { type AgentRun, runAgent } from "../engines/run-agent.ts";
import { mergeLanded, unresolvedFiles } from "../git/merge.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { BeatContext } from "./context.ts";
import { fileDocument, readDocument } from "./document.ts";
import { setUp } from "./setup.ts";

export async function work(context: BeatContext, job: JobOf<"work">): Promise<Report> {
  const { mirror, lease } = context;
  const { tip, checkpointSeconds: everySeconds, leftovers } = job;
  const { start, conflicts } = await startingPoint(context, job);
  // A red setup does not end the beat: the work so far may have broken it, and the agent can mend
  // it.
  const runs = (await setUp(context, start)).filter((run) => !isGreen(run));
  const notices = conflicts.length > 0 ? [[conflictsNotice, ...conflicts].join("\n- ")] : [];

  const checkpoints = await Checkpoints.begin(context, { start, tip, everySeconds, leftovers });
  const [run] = await Promise.allSettled([
    runAgent(context, "work", job.agent, { base: tip, runs, notices }).then((ran) =>
      fileDocument(context, job, ran),
    ),
  ]);
  // However the agent ended, its edits are pushed first.
  const { head, unadded } = await checkpoints.finish();
  const diff = await mirror.diff(tip, head, MAX_DIFF_BYTES);
  if (run.status === "rejected" && !lease.signal.aborted) throw run.reason;

  const commit = diff === "" ? undefined : head;
  const outcome: Outcome =
    run.status === "rejected"
      ? { kind: "interrupted" }
      : await outcomeOf(context, run.value, { base: tip, commit, unadded });
  if (
    outcome.kind !== "worked" ||
    commit === undefined ||
    job.agent.facts.task.outcome === "code"
  ) {
    return { outcome, diff: commit && diff };
  }
  const { document, unread } = await readDocument(mirror, tip, commit);
  return { outcome: { ...outcome, unadded: [...outcome.unadded, ...unread] }, diff, document };
}

/** The task's latest earlier work, if it has any, with all that has landed since merged in. */
export async function startingPoint(
  { mirror, remote, log }: BeatContext,
  { tip, goalTip = tip, earlierRefs }: JobOf<"work">,
): Promise<{ start: string; conflicts: string[] }> {
  const refs = await remote.refs(...earlierRefs);
  const earlier = earlierRefs.map((ref) => refs.get(ref)).find((commit) => commit !== undefined);
  let start = earlier ?? goalTip;
  await remote.fetch(tip, goalTip, start);
  if (earlier === undefined && start === tip) return { start, conflicts: [] };

  log.note(`going on from earlier work, ${start}`);
  const conflicts: string[] = [];
  for (const landed of [goalTip, tip]) {
    if (await mirror.contains(start, landed)) continue;
    const merge = await mergeLanded(mirror, start, landed);
    start = await mirror.commit(merge.tree, [start, landed], "Merge the work that has landed\n");
    conflicts.push(...merge.conflicts);
  }
  return {
    start,
    conflicts: [...new Set([...conflicts, ...(await unresolvedFiles(mirror, start))])],
  };
}

async function outcomeOf(
  { mirror }: BeatContext,
  run: AgentRun<"work">,
  { base, commit, unadded }: { base: string; commit?: string; unadded: string[] },
): Promise<Outcome> {
  if (run.kind === "failed") return run;
  const unresolved = commit === undefined ? [] : await unresolvedFiles(mirror, commit);
  return { kind: "worked", result: run.result, base, commit, unresolved, unadded };
}
