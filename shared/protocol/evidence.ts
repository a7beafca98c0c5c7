import * as z from "zod";
import { ApprovalKind } from "./approvals.ts";
import { groupBy } from "./group-by.ts";
import { Commit } from "./names.ts";
import { Screenshot } from "./pictures.ts";
import { describeUnpinned, isTest } from "./suite.ts";
import { plural } from "./text.ts";

/** A command that ran, without its output. */
export const RunSummary = z.object({
  name: z.string().describe("`setup`, `test`, `task-test`, `check`, `command`, or a check's id"),
  command: z.string().optional().describe("Absent for a hidden check"),
  exitCode: z.number().nullable().describe("A probe's is 0 when base and change behave alike"),
  knownFailures: z.number().optional().describe("Set when only known failures made it red"),
  testsRun: z.number().optional().describe("For the tests. Absent if their number is unknown"),
  noTests: z.literal(true).optional().describe("It is red because it ran none"),
  hiddenFailures: z.number().optional().describe("Those that it told of, though it exited with 0"),
  isWorse: z.literal(true).optional().describe("It is red because the base has fewer of those"),
  flaky: z.literal(true).optional().describe("It was red once, and then passed"),
  passes: z.number().optional().describe("Green runs in a row, after a red one. By default 1"),
  unpinned: z.string().optional().describe("Why setup was not held to the baseline's versions"),
});
export type RunSummary = z.infer<typeof RunSummary>;

export function describeResult(ran: RunSummary): string {
  const { exitCode, flaky, passes = 1, knownFailures, testsRun, hiddenFailures, unpinned } = ran;
  const count =
    testsRun === undefined ? "number of tests unknown" : `${plural(testsRun, "test")} ran`;
  const remarks = [
    exitCode === null ? "stopped" : `exit ${exitCode}`,
    knownFailures !== undefined && `only ${plural(knownFailures, "known failure")}`,
    hiddenFailures && `but it told of ${plural(hiddenFailures, "failure")}`,
    isTest(ran) && count,
    flaky && (passes > 1 ? `red once and then green ${passes} times` : "on a second run"),
    !flaky && passes > 1 && `green ${passes} times after an earlier attempt was red`,
    unpinned && describeUnpinned(unpinned),
  ];
  return remarks.filter(Boolean).join(", ");
}

export const MAX_DORMANT = 10;

export const TestFiles = z.object({
  changed: z.number().describe("Files of tests that the change adds or edits"),
  run: z.number().describe("Those that the suite was shown to run"),
  dormant: z
    .array(z.string().max(500))
    .max(MAX_DORMANT)
    .optional()
    .describe("The first of the edited ones that it does not run, and did not run before"),
});
export type TestFiles = z.infer<typeof TestFiles>;

export function describeTestFiles({ changed, run, dormant }: TestFiles): string {
  const never = dormant ? `; not run, nor on the base: ${dormant.join(", ")}` : "";
  return `shown to run: ${run} of ${plural(changed, "new or edited file")}${never}`;
}

/** What a judge listed in work that it passed. */
export const Issue = z.object({ task: z.string(), label: z.string(), text: z.string() });
export type Issue = z.infer<typeof Issue>;

export function describeIssue({ label, text }: Issue): string {
  return `${label}: ${text}`;
}

export const MAX_FLAGS = 50;

export const FlagKind = z.enum(["grading", "weakened", "hack", "regraded", "unrun"]);

export const Flag = z.object({
  kind: FlagKind.describe(
    "`regraded`: the tests are red once the base's grading files are restored. " +
      "`unrun`: the suite does not run this file of tests",
  ),
  rule: z.string().max(50).optional().describe("Its name in `verification.allow`"),
  path: z.string().max(500),
  line: z.number().optional(),
  detail: z.string().max(500),
  asked: z.boolean().describe("Its author declared the edit, or a setting allows it"),
  reason: z.string().max(500).optional().describe("Its author's, for this very file"),
  accepted: z.literal(true).optional().describe("The judge said yes to this file's edit"),
  allowed: z.literal(true).optional().describe("By `verification.allow`, so nobody decides on it"),
});
export type Flag = z.infer<typeof Flag>;

export function describeFlag({ path, line, detail, rule, allowed }: Flag): string {
  const label = rule === undefined ? "" : ` [${rule}${allowed ? ", allowed" : ""}]`;
  return `${path}${line === undefined ? "" : `:${line}`}: ${detail}${label}`;
}

/** All that was flagged in one file. An author declares it, and a judge votes on it, as one. */
export const FlaggedEdit = z.object({
  path: z.string(),
  reason: z.string().optional().describe("Its author's"),
  findings: z.array(z.string()).describe("The integrity monitor's"),
});
export type FlaggedEdit = z.infer<typeof FlaggedEdit>;

export function flaggedEdits(flags: Flag[] = []): FlaggedEdit[] {
  const standing = flags.filter(({ allowed }) => !allowed);
  return [...groupBy(standing, ({ path }) => path)].map(([path, own]) => ({
    path,
    reason: own[0]?.reason,
    findings: own.map(({ line, detail }) => (line ? `Line ${line}: ${detail}` : detail)),
  }));
}

export const DeclaredEdit = z.object({
  task: z.string(),
  path: z.string(),
  reason: z.string().describe("Its author's"),
  rules: z.array(z.string()).describe("Those of the integrity monitor that flagged it"),
  accepted: z.boolean().describe("The judge said yes to it"),
  approvedBy: z.string().optional().describe("The person who did"),
});
export type DeclaredEdit = z.infer<typeof DeclaredEdit>;

export const EDITS_TITLE = "Declared edits to what decides a pass";

export function describeStanding({ accepted, approvedBy }: DeclaredEdit): string {
  if (approvedBy !== undefined) return `approved by ${approvedBy}`;
  return accepted ? "accepted by the judge, and by no person" : "not accepted yet";
}

export function describeEdit(edit: DeclaredEdit): string {
  const { path, rules, reason } = edit;
  return `${path} (${rules.join(", ")}; ${describeStanding(edit)}): ${reason}`;
}

export const ChangeSize = z.object({
  lines: z.number().describe("Added and removed"),
  sensitive: z.array(z.string().max(500)).max(5).describe("The first of its sensitive paths"),
});
export type ChangeSize = z.infer<typeof ChangeSize>;

export const MutationScore = z.object({ mutants: z.number(), killed: z.number() });
export type MutationScore = z.infer<typeof MutationScore>;

export function isBelowFloor({ mutants, killed }: MutationScore, floor = 0): boolean {
  return mutants > 0 && killed / mutants < floor;
}

export const Opinion = z.object({
  seat: z.enum(["cheap", "panel", "strong"]),
  model: z.string().max(200),
  pass: z.boolean(),
  score: z.number(),
});
export type Opinion = z.infer<typeof Opinion>;

export const Verdict = z.object({
  commit: Commit,
  pass: z.boolean(),
  reviewer: z.string(),
  givenOn: z.string().optional().describe("For a goal: its only task, which has the same tree"),
  score: z.number().optional().describe("Absent when an earlier step spared the judge"),
  summary: z.string(),
  evidence: z.array(RunSummary).describe("What ran"),
  flags: z.array(Flag).optional().describe("Absent when the integrity monitor did not run"),
  regraded: z
    .array(RunSummary)
    .optional()
    .describe("The tests, with the base's grading files restored"),
  issues: z.array(z.string()).optional().describe("What the judge listed, though it passed"),
  skippedChecks: z.array(z.string()).optional().describe("Not required, since the base fails them"),
  testFiles: TestFiles.optional(),
  size: ChangeSize.optional(),
  mutation: MutationScore.optional(),
  opinions: z.array(Opinion).optional().describe("Of each judge that was asked"),
});
export type Verdict = z.infer<typeof Verdict>;

export const Evidence = z
  .object({
    commit: Commit.describe("The commit that landed"),
    target: z.string().optional().describe("The ref that it landed on"),
    head: Commit.optional().describe("Where that ref moved to: the last commit of its batch"),
    repairs: z
      .array(z.object({ task: z.string(), commit: Commit }))
      .optional()
      .describe("For a goal: the repairs that have landed on that ref since, the latest last"),
    commands: z
      .array(RunSummary.extend({ step: z.enum(["verify", "regrade", "land"]) }))
      .describe("With none of `land`, the head had a tree that passed verification"),
    verdict: Verdict,
    flags: z.array(Flag),
    screenshots: z.array(Screenshot).optional(),
    approvals: z.array(
      z.object({
        id: z.string(),
        kind: ApprovalKind,
        decider: z.string().optional(),
        decidedAt: z.iso.datetime().optional(),
      }),
    ),
    contract: z.string().optional().describe("The hash of its frozen criteria"),
    costUsd: z.number(),
  })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof Evidence>;
