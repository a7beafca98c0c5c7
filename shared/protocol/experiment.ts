import * as z from "zod";
import { EvolveSettings } from "./config.ts";
import { CaseIntent, Check } from "./eval-case.ts";
import { VersionName } from "./harness.ts";
import { Usd } from "./money.ts";
import { Hold } from "./task.ts";
import { closedObject } from "./validation.ts";
import { Command } from "./workspace.ts";

// An experiment replays cases on several arms: a cycle of `evolve`, or a run of `bench`.

export const MAX_BENCH_CASES = 200;
export const MAX_REPEATS = 20;

export const Ablation = z.enum(["no-scenarios", "no-repair", "no-lessons", "solo"]);
export type Ablation = z.infer<typeof Ablation>;

export const Arm = z.object({
  name: z.string(),
  harness: z.string(),
  ablation: Ablation.optional(),
});
export type Arm = z.infer<typeof Arm>;

export const Grade = z
  .enum(["passed", "failed", "withheld", "unusable", "faulted", "cancelled"])
  .describe(
    "`passed`: the org finished the goal, and the check is green. `withheld`: it did not, with " +
      "work that may have been right. `unusable`: the case cannot run. `faulted`: the machinery " +
      "broke. `cancelled`: a person stopped it, or its experiment ended",
  );
export type Grade = z.infer<typeof Grade>;

export const ReplayResult = z
  .object({
    goal: z.string(),
    case: z.string(),
    arm: z.string(),
    repeat: z.number().describe("From 1"),
    grade: Grade,
    reason: z.string(),
    flags: z.number().describe("Of the integrity monitor, over all its attempts"),
    spentUsd: z.number(),
    computeUsd: z.number().describe("The part of that which is Fargate time"),
    seconds: z.number(),
  })
  .meta({ id: "Replay" });
export type ReplayResult = z.infer<typeof ReplayResult>;

/** An ungraded replay says nothing of its arm. */
export function isUngraded({ grade }: Pick<ReplayResult, "grade">): boolean {
  return grade === "faulted" || grade === "cancelled";
}

/** A candidate against the incumbent. */
export const Comparison = z.object({
  candidate: z.string(),
  decision: z.enum(["promoted", "rejected", "inconclusive"]),
  reason: z.string(),
  cases: z.number(),
  passed: z.object({ incumbent: z.number(), candidate: z.number() }),
  flags: z.object({ incumbent: z.number(), candidate: z.number() }),
  wins: z.number(),
  losses: z.number(),
  pValue: z.number().describe("Of the one-sided exact sign test"),
  alpha: z.number(),
});
export type Comparison = z.infer<typeof Comparison>;

export const SetAside = z.object({ subject: z.string(), reason: z.string() });
export type SetAside = z.infer<typeof SetAside>;

export const ExperimentKind = z.enum(["evolve", "bench", "oracles"]);

export const Ending = z.enum(["finished", "inconclusive", "out_of_budget", "cancelled"]);
export type Ending = z.infer<typeof Ending>;

export const ExperimentSummary = z.object({
  id: z.string(),
  kind: ExperimentKind,
  status: z.enum(["planned", "running", ...Ending.options]).describe("`planned`: a dry run"),
  reason: z.string().optional().describe("Why it ended as it did"),
  requester: z.string(),
  createdAt: z.iso.datetime(),
  arms: z.array(Arm).describe("The first is the one that the others are compared with"),
  replays: z.object({ planned: z.number(), ended: z.number(), running: z.number() }),
  spentUsd: z.number().describe("By its beats that have ended"),
  budgetUsd: z.number().describe("The most that it may cost"),
  replayBudgetUsd: z.number(),
  agents: z.array(z.string()).describe("The engines and models that it began with"),
  lessons: z.number().describe("How many lessons its replays may draw on"),
  setAside: z.array(SetAside).describe("Cases and candidates that it did not use"),
  comparisons: z.array(Comparison),
  promoted: z.string().optional(),
});
export type ExperimentSummary = z.infer<typeof ExperimentSummary>;

export const ExperimentView = ExperimentSummary.extend({
  cases: z.array(z.object({ id: z.string(), title: z.string() })),
  proposing: z.string().optional().describe("The evolver's goal, while that is open"),
  hold: Hold.optional().describe("Set while all its open goals are held"),
}).meta({ id: "Experiment" });
export type ExperimentView = z.infer<typeof ExperimentView>;

const DryRun = z.boolean().default(false).describe("Only say what it would do, and may cost");
const settings = EvolveSettings.shape;

export const EvolveRequest = closedObject({
  candidate: VersionName.optional().describe("A version to try, in place of the evolver's"),
  sample: settings.sample.unwrap().optional(),
  candidates: settings.candidates.unwrap().optional(),
  budgetUsd: Usd.optional(),
  dryRun: DryRun,
});
export type EvolveRequest = z.infer<typeof EvolveRequest>;

/** A repository that the org keeps as a git bundle, and that has no remote. */
export const Fixture = closedObject({
  bundle: z
    .string()
    .regex(/^[0-9a-f]{64}$/)
    .describe("Its id, from `PUT /v1/bundles`"),
  setup: Command.optional(),
  test: Command.min(1),
});
export type Fixture = z.infer<typeof Fixture>;

export const BenchCase = closedObject({
  id: z.string().regex(/^[\w./-]{1,80}$/),
  intent: CaseIntent,
  repo: z.string().min(1).max(200).describe("One of the org's, unless there is a fixture"),
  base: z.string().min(1).max(500).optional().describe("A fixture's is that of its bundle"),
  fixture: Fixture.optional(),
  assignee: z.string().max(200).optional().describe("By default the top manager"),
  check: Check,
});
export type BenchCase = z.infer<typeof BenchCase>;

export const BenchRequest = closedObject({
  cases: z
    .array(BenchCase)
    .min(1)
    .max(3 * MAX_BENCH_CASES),
  arms: z
    .array(z.string().trim().toLowerCase().max(40))
    .max(10)
    .default([])
    .describe("Harness versions, and ablations of the first. By default the active version"),
  repeats: z.number().int().min(1).max(MAX_REPEATS).default(1),
  gradeOnly: z.boolean().default(false).describe("Run no agent: test and check each base as it is"),
  budgetUsd: Usd.optional().describe("By default enough for every replay to reach its cap"),
  replayBudgetUsd: Usd.optional().describe("By default `evolve.replayBudgetUsd`"),
  dryRun: DryRun,
});
export type BenchRequest = z.infer<typeof BenchRequest>;

/** An experiment's goals have longer ids, and all other goals' ids start with another letter. */
export function isExperimentId(id: string): boolean {
  return /^e[0-9a-z]{9}$/.test(id);
}
