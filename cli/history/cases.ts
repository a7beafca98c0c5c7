import { titleOf } from "../../shared/kernel/experiments/replay-cases.ts";
import { listAll } from "../../shared/protocol/client.ts";
import type { Check } from "../../shared/protocol/eval-case.ts";
import type { ReplayResult } from "../../shared/protocol/experiment.ts";
import { plural } from "../../shared/protocol/text.ts";
import { EXIT, UsageError } from "../errors.ts";
import { pause } from "../follow.ts";
import { readReplays } from "../follow-experiment.ts";
import { type Colors, oneLine } from "../output.ts";
import { paragraphs } from "../render/table.ts";
import type { OrgSession } from "../session.ts";
import { checkOf } from "./check.ts";
import type { PastCommit } from "./copy.ts";
import { HOW_TO_LEND } from "./lent-secrets.ts";
import type { HistoryOptions } from "./options.ts";
import { commitLine } from "./render.ts";
import { eachCommit, type ScratchOrg, withScratchOrg } from "./scratch-org.ts";
import { sourceIn } from "./source.ts";

type Result =
  /** `known` was a case already. */
  { outcome: "added" | "known"; case: string } | { outcome: "skipped"; why: string };
type Considered = Result & { commit: string; subject: string };

/** `downbeat evals add --history`. The org gets only the cases: their trials run in a scratch one. */
export async function addHistoryCases(
  org: OrgSession,
  options: HistoryOptions & { repo?: string; assignee?: string },
): Promise<number> {
  const { api, output } = org;
  const source = await sourceIn(org, options.repo);
  const repo = source.name;
  const known = await listAll(api.listCases, {});

  const consider = async (scratch: ScratchOrg, commit: PastCommit): Promise<Result> => {
    const intent = await scratch.copy.message(commit);
    const base = commit.parent;
    const twin = known.find(
      (one) => one.repo === repo && one.base === base && one.title === titleOf(intent),
    );
    if (twin !== undefined) return { outcome: "known", case: twin.id };
    const check = intent === "" ? "It has no message." : await provenCheck(scratch, commit);
    if (typeof check === "string") return { outcome: "skipped", why: check };
    const body = { intent, repo, base, check, assignee: options.assignee };
    return { outcome: "added", case: (await api.addCase({ body })).id };
  };

  const { results, interrupted } = await withScratchOrg(org, source, options, (scratch) =>
    eachCommit(scratch, async (commit) => {
      const result = await consider(scratch, commit);
      const one: Considered = { commit: commit.id, subject: commit.subject, ...result };
      output.progress((colors) => renderConsidered(one, colors));
      return one;
    }),
  );
  output.result({ repo, interrupted, commits: results }, () => renderTotal(results));
  return interrupted ? EXIT.interrupted : EXIT.ok;
}

/** The commit's check, if it really fails on the parent and passes on the commit. Or else why not. */
async function provenCheck(org: ScratchOrg, commit: PastCommit): Promise<Check | string> {
  const { test } = org.repo.commands;
  if (test === undefined)
    throw new UsageError(
      'There is no test command. Run `downbeat config set testCommand "<command>"`.',
    );
  const check = await checkOf(org.copy, commit, test);
  if (typeof check === "string") return check;

  const before = await score(org, commit.parent, check);
  if (before.grade === "passed") return "Its tests pass without the rest of it.";
  if (before.grade !== "failed") return `Its tests cannot be tried on its parent. ${before.reason}`;
  const after = await score(org, commit.id, check);
  return after.grade === "passed" ? check : `Its tests do not pass on it. ${after.reason}`;
}

/** Has the scorer of `bench` and `evolve` grade a commit as it is. */
async function score(
  org: ScratchOrg,
  base: string,
  check: Check,
): Promise<Pick<ReplayResult, "grade" | "reason">> {
  const { api, local, repo, source, stop } = org;
  const cases = [{ id: base, intent: "Try a check", repo: repo.name, base, check }];
  const { id } = await api.bench({ body: { cases, gradeOnly: true } });
  await local.drive({ kind: "experiment", id });
  for (;;) {
    stop.throwIfAborted();
    const { status, hold, reason = status } = await api.getExperiment({ params: { id } });
    // What holds one, such as a missing secret, would hold them all.
    if (hold?.reason === "secret" && source.org.kind === "deployed")
      throw new UsageError(HOW_TO_LEND);
    if (hold !== undefined) throw new UsageError(hold.detail);
    if (status !== "running")
      return (await readReplays(api, id))[0] ?? { grade: "faulted", reason };
    await pause(org, 2);
  }
}

function renderConsidered(one: Considered, colors: Colors): string {
  const said =
    one.outcome === "skipped"
      ? colors.dim(oneLine(one.why))
      : colors.green(`${one.outcome === "added" ? "Added as" : "It is already"} ${one.case}.`);
  return `${commitLine(one.commit, one.subject, colors)}\n  ${said}`;
}

function renderTotal(results: Considered[]): string {
  const added = results.filter(({ outcome }) => outcome === "added").length;
  return paragraphs(
    `\nAdded ${plural(added, "case")} from ${plural(results.length, "commit")}.`,
    added > 0 &&
      "A case's goal is its commit's message, which may not name all that its tests need. Read " +
        "them with `downbeat evals show ID`, and run them with `downbeat bench --cases`.",
  );
}
