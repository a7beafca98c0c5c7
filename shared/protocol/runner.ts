import { z } from "zod";
import { BriefFacts, Scenario } from "./brief.ts";
import { Engine, Protocol } from "./config.ts";
import { HostPattern } from "./hosts.ts";
import { Commands } from "./org.ts";
import {
  IntegrateResult,
  JudgeResult,
  MAX_DOCUMENT_CHARACTERS,
  PlanResult,
  WorkResult,
} from "./results.ts";
import { Commit, Finding } from "./task.ts";
import { Trust } from "./trust.ts";
import { Service } from "./workspace.ts";

/** A runner exits with this when its claim is refused. The beat, if it is live, is another's. */
export const EXIT_NOT_MINE = 3;

export const MAX_DIFF_BYTES = 1_000_000;
export const MAX_LOG_CHUNKS = 2000;
export const MAX_LOG_CHUNK_CHARACTERS = 300_000;

/** The largest bundle of commits that fits in a request, as base64. */
export const MAX_BUNDLE_CHARACTERS = 4_800_000;

/** Variables with their references resolved. */
const Values = z.record(z.string(), z.string());

const AgentOrder = z.object({
  engine: Engine,
  env: Values.describe("The role's variables"),
  instructions: z.string(),
  facts: BriefFacts,
  timeoutSeconds: z.number(),
});
export type AgentOrder = z.infer<typeof AgentOrder>;

const Job = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("baseline"),
    commit: Commit,
    detect: z.boolean().describe("Find the repository's commands, in place of running them"),
    merge: z
      .array(Commit)
      .describe("Or else merge these into it: the work of the goals that it follows"),
  }),
  z.object({
    kind: z.literal("trial"),
    commit: Commit,
    api: Protocol,
    models: z.array(z.string()),
  }),
  z.object({ kind: z.literal("plan"), commit: Commit, agent: AgentOrder }),
  z.object({ kind: z.literal("integrate"), commit: Commit, agent: AgentOrder }),
  z.object({
    kind: z.literal("work"),
    tip: Commit,
    earlierRefs: z
      .array(z.string())
      .describe("Where earlier beats may have left work, newest first"),
    checkpointSeconds: z.number(),
    agent: AgentOrder,
  }),
  z.object({
    kind: z.literal("verify"),
    base: Commit,
    commit: Commit,
    agent: AgentOrder.optional(),
    scenarios: z.array(Scenario),
  }),
  z.object({
    kind: z.literal("land"),
    tip: Commit,
    target: z.string().optional().describe("Absent for read-only work, which moves no ref"),
    change: z.object({ commit: Commit, message: z.string() }).optional(),
    publish: z.string().optional().describe("A branch's ref, to be pushed too"),
    recorded: Commit.optional().describe("A commit that an earlier beat was about to push"),
    spentRefs: z.string().describe("A pattern for the refs to delete once it has landed"),
    /** With a goal: those of its tasks that were done without a landing. */
    alsoSpent: z.array(z.string()).default([]),
  }),
]);
export type Job = z.infer<typeof Job>;
export type JobOf<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>;

export const Assignment = z.object({
  beat: z.string(),
  employee: z.string().optional(),
  remote: z.string(),
  goalBase: Commit,
  trustedBase: Commit.describe(
    "The base as it was submitted, which no agent of another goal added to",
  ),
  ownRef: z.string(),
  commands: Commands,
  required: z.array(z.string()).describe("More commands that must exit 0, after the tests"),
  commandTimeoutSeconds: z.number(),
  allowedHosts: z.array(z.string()),
  trust: Trust,
  shelved: z.boolean().describe("Some of the goal's commits are on the shelf, and not in git"),
  env: Values,
  setupEnv: Values,
  services: z.array(Service.extend({ name: z.string(), env: Values })),
  secrets: z
    .array(z.object({ reference: z.string(), value: z.string() }))
    .describe("Those of the values that must not leave the runner"),
  job: Job,
});
export type Assignment = z.infer<typeof Assignment>;

export const Claim = z.object({
  leaseToken: z.string(),
  leaseSeconds: z.number(),
  deadline: z.number().describe("The time past which the lease is not renewed"),
  passes: z
    .object({ supervisor: z.string(), agent: z.string() })
    .optional()
    .describe("For the egress proxy, in a sealed network"),
  model: z.object({ url: z.string(), token: z.string() }),
  assignment: Assignment,
});
export type Claim = z.infer<typeof Claim>;

export const GitCredential = z.object({ username: z.string(), password: z.string() });
export type GitCredential = z.infer<typeof GitCredential>;

/** Commits of read-only work, which the org keeps because they may not be pushed. */
export const Shelved = z.object({ commit: Commit, bundle: z.base64().max(MAX_BUNDLE_CHARACTERS) });
export type Shelved = z.infer<typeof Shelved>;

export const CommandRun = z.object({
  name: z.string().max(20).describe("`setup`, `test`, `command`, or a scenario's id"),
  command: z.string(),
  exitCode: z.number().nullable().describe("Null when a signal ended it"),
  timedOut: z.boolean(),
  seconds: z.number(),
  output: z.string().max(20_000),
});
export type CommandRun = z.infer<typeof CommandRun>;

export function isGreen(run: Pick<CommandRun, "exitCode" | "timedOut">): boolean {
  return run.exitCode === 0 && !run.timedOut;
}

export function describeExit(run: Pick<CommandRun, "exitCode" | "timedOut" | "seconds">): string {
  if (run.timedOut) return `was stopped at its time limit, after ${Math.round(run.seconds)} s`;
  return run.exitCode === null ? "was killed by a signal" : `exited with code ${run.exitCode}`;
}

const Runs = z.array(CommandRun).max(130);
const Reason = z.string().max(20_000);
const Paths = z.array(z.string());

/** What a runner saw. The kernel, not the runner, decides what it means. */
export const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("measured"), runs: Runs }),
  z.object({
    kind: z.literal("detected"),
    commands: Commands,
    hosts: z.array(HostPattern).max(20).optional(),
  }),
  z.object({ kind: z.literal("based"), commit: Commit.optional(), conflicts: Paths }),
  z.object({ kind: z.literal("tried"), findings: z.array(Finding).max(20) }),
  z.object({ kind: z.literal("planned"), result: PlanResult }),
  z.object({ kind: z.literal("integrated"), result: IntegrateResult }),
  z.object({
    kind: z.literal("worked"),
    result: WorkResult,
    base: Commit,
    commit: Commit.optional().describe("Absent when nothing differs from the base"),
    unresolved: Paths.describe("Files that still hold conflict markers"),
    unadded: Paths.default([]).describe("Files that git would not take, each with its reason"),
  }),
  z.object({
    kind: z.literal("verified"),
    commit: Commit,
    runs: Runs,
    checks: Runs,
    result: JudgeResult.optional(),
  }),
  z.object({ kind: z.literal("landed"), commit: Commit }),
  z.object({ kind: z.literal("bounced"), conflicts: Paths, runs: Runs }),
  z.object({ kind: z.literal("refused"), reason: Reason }).describe("The remote refused the push"),
  z
    .object({ kind: z.literal("failed"), reason: Reason })
    .describe("The agent gave no valid result"),
  z.object({ kind: z.literal("faulted"), reason: Reason }).describe("The machinery broke"),
  z
    .object({ kind: z.literal("blocked"), by: z.enum(["sandbox", "engine"]), reason: Reason })
    .describe("The runner lacks something that only a person can give it"),
  z.object({ kind: z.literal("interrupted") }),
]);
export type Outcome = z.infer<typeof Outcome>;
export type OutcomeOf<Kind extends Outcome["kind"]> = Extract<Outcome, { kind: Kind }>;

export const Report = z.object({
  outcome: Outcome,
  diff: z
    .string()
    .max(MAX_DIFF_BYTES + 200)
    .optional()
    .describe("From `work`, the task's diff. From `land`, the goal's"),
  document: z
    .string()
    .max(MAX_DOCUMENT_CHARACTERS)
    .optional()
    .describe("From `work`, the text of a document or a finding"),
});
export type Report = z.infer<typeof Report>;

export const LandingIntent = z.object({
  commit: Commit,
  proof: z.union([
    z.object({ sameTreeAs: Commit }).describe("Its tree is that of a commit which passed"),
    z.object({ runs: Runs }),
  ]),
});
export type LandingIntent = z.infer<typeof LandingIntent>;

export function isRemoteUrl(url: string): boolean {
  return /^https?:\/\//.test(url);
}
