import type { RepoView } from "../../shared/protocol/org.ts";
import { isTest } from "../../shared/protocol/suite.ts";
import type { TaskView } from "../../shared/protocol/task.ts";
import { isAtRest, pause, readTask } from "../follow.ts";
import type { BeatRunner } from "../local/beat-runner.ts";
import type { Session } from "../session.ts";
import type { PastCommit } from "./copy.ts";
import { HOW_TO_LEND } from "./lent-secrets.ts";
import type { HistoryOptions } from "./options.ts";
import { type Explanation, explainStop } from "./outcome.ts";
import { eachCommit, type ScratchOrg, withScratchOrg } from "./scratch-org.ts";
import type { Source } from "./source.ts";
import { standIn } from "./stand-ins.ts";

export interface Replayed extends Explanation {
  commit: string;
  subject: string;
  merge: boolean;
  /** Absent if the tests did not run on it, or their number is unknown. */
  testsRun?: number;
  /** What the monitor found, and the stand-in judge accepted. */
  acceptedEdits: string[];
  /** Detected checks that it was not held to, since its parent fails them. */
  skippedChecks: string[];
  seconds: number;
}

export interface ReplayTerms extends Pick<RepoView, "commands" | "landing"> {
  repo: string;
  /** Whose settings were used. With `none`, they were detected. */
  org: Source["org"]["kind"];
  sandbox: string;
}

export interface HistoryReport extends ReplayTerms {
  interrupted: boolean;
  /** Oldest first. */
  commits: Replayed[];
}

export interface Watcher {
  begin(terms: ReplayTerms, count: number): void;
  starting(commit: PastCommit): void;
  replayed(commit: Replayed): void;
}

/** Each commit is a real goal, from its parent. Only its author and its judge are stand-ins. */
export async function replayHistory(
  session: Session,
  source: Source,
  options: HistoryOptions,
  watcher: Watcher,
): Promise<HistoryReport> {
  let answer: BeatRunner;
  const agents: BeatRunner = (request) => answer(request);
  return await withScratchOrg(session, source, { ...options, agents }, async (org) => {
    const { copy, commits, repo, local } = org;
    const terms: ReplayTerms = {
      repo: source.name,
      org: source.org.kind,
      commands: repo.commands,
      landing: repo.landing,
      sandbox: (await local.chooseSandbox()).backend,
    };
    watcher.begin(terms, commits.length);
    const { results, interrupted } = await eachCommit(org, async (commit) => {
      answer = (request) => standIn(request, copy, commit);
      watcher.starting(commit);
      const replayed = await replay(org, commit);
      watcher.replayed(replayed);
      return replayed;
    });
    return { ...terms, interrupted, commits: results };
  });
}

async function replay(org: ScratchOrg, commit: PastCommit): Promise<Replayed> {
  const { id, parent, subject, isMerge } = commit;
  const startedAt = performance.now();
  const isEmpty = (await org.copy.changes(parent, id)).length === 0;
  const goal = isEmpty ? undefined : await runAsGoal(org, commit);
  const explanation = goal ? await explain(org, commit, goal) : { outcome: "empty" as const };
  if (goal?.status === "held") await org.api.cancel({ params: { id: goal.id } });
  const edits = explanation.outcome === "landed" ? (goal?.edits ?? []) : [];
  return {
    commit: id,
    subject,
    merge: isMerge,
    ...explanation,
    testsRun: goal?.verdict?.evidence.find(isTest)?.testsRun,
    acceptedEdits: edits.map(({ path }) => path),
    skippedChecks: goal?.skippedChecks ?? [],
    seconds: Math.round((performance.now() - startedAt) / 100) / 10,
  };
}

async function runAsGoal(org: ScratchOrg, commit: PastCommit): Promise<TaskView> {
  const { api, local, copy, stop } = org;
  const { items: employees } = await api.listEmployees({});
  const body = {
    intent: (await copy.message(commit)) || `Make the change of ${commit.id}`,
    base: await copy.branchBefore(commit),
    assignee: employees.find(({ role }) => role === "engineer")?.name,
  };
  const { id } = await api.submit({ body });
  await local.drive({ kind: "goal", goal: id });
  for (;;) {
    const goal = await readTask(api, id);
    stop.throwIfAborted();
    if (isAtRest(goal)) return goal;
    await pause(org, 2);
  }
}

async function explain(
  { api, copy, source }: ScratchOrg,
  commit: PastCommit,
  goal: TaskView,
): Promise<Explanation> {
  if (goal.hold?.reason === "secret" && source.org.kind === "deployed")
    return { outcome: "stopped", why: goal.hold.detail.replace(/\. .*/s, "."), mend: HOW_TO_LEND };
  if (goal.status !== "done" || goal.commit === undefined) {
    const { items } = await api.listApprovals({ query: {} });
    const approval = items.find(({ task }) => task === goal.id);
    return explainStop(goal, approval);
  }
  const paths = (await copy.changes(commit.id, goal.commit)).map(({ path }) => path);
  if (paths.length === 0) return { outcome: "landed" };
  return { outcome: "altered", why: `These differ from the commit's: ${paths.join(", ")}` };
}
