import * as z from "zod";
import { Identities } from "./commits.ts";
import { Commit } from "./names.ts";
import { CommandRun } from "./suite.ts";

// What the kernel and a `land` beat tell each other.

/** How the reason of a refusal ends, if the branch was deleted. */
export const NO_SUCH_TARGET = "no longer exists.";

const Runs = z.array(CommandRun).max(40);
const SpentRefs = z.array(z.string()).describe("Patterns of the refs to delete once it has landed");

/** Where work left the history that people keep, and may rewrite. */
export const Source = z.object({
  ref: z.string().optional().describe("Their branch. Absent if it began from a tag or a commit"),
  since: Commit.describe("The latest of their commits that the work has"),
  unbranched: z.literal(true).optional().describe("No branch had it then, so none can lose it"),
});
export type Source = z.infer<typeof Source>;

export const QueuedChange = z.object({
  task: z.string(),
  identities: Identities,
  commit: Commit,
  message: z.string(),
  keeps: Commit.optional().describe("History that the target must get too. The rest is squashed"),
  since: Commit.optional().describe(
    "Where it left the target, if people could have rewritten that",
  ),
  tested: z.boolean().describe("Its own tree has passed all that landing would run"),
  spentRefs: SpentRefs,
});
export type QueuedChange = z.infer<typeof QueuedChange>;

const RecordedLanding = z.object({
  head: Commit,
  onto: Commit.optional(),
  spentRefs: SpentRefs,
  fences: z
    .array(z.string())
    .optional()
    .describe("The refs that earlier beats' pushes need. Absent if nothing can stop those"),
  withdrawn: z.boolean().optional().describe("A cancel waits, so it is not to be pushed again"),
});
export type RecordedLanding = z.infer<typeof RecordedLanding>;

export const LandJob = z.object({
  kind: z.literal("land"),
  target: z.string().optional().describe("Absent when the tip is only kept in the ledger"),
  tip: Commit.optional().describe("As the ledger has it. Absent for a branch that people push to"),
  isBaseBranch: z.boolean().optional(),
  publish: z.string().optional().describe("Or else the ref of a branch to make"),
  source: Source.optional().describe("The goal's, if the push is to the goal's own branch"),
  superseded: z
    .array(Commit)
    .optional()
    .describe("Tips of the goal from before its work was carried to a new base"),
  changes: z.array(QueuedChange).describe("In queue order"),
  pushOnly: z.boolean().optional().describe("No test may run. If one is needed, it is overtaken"),
  recorded: RecordedLanding.optional().describe("What an earlier beat was about to push"),
  mergedRefs: z.array(z.string()).describe("To delete, if the target has all that they point at"),
  keptRefs: z.array(z.string()).optional().describe("Of those, what a late push could make again"),
  lastTip: Commit.optional().describe("Where the queue last saw a branch of the team's"),
  greenBase: Commit.optional().describe("A commit that passed a baseline"),
  provenTree: Commit.optional().describe("The tree that the queue last recorded"),
  diffFrom: Commit.optional().describe("Where the goal's diff starts, if it is wanted"),
});
export type LandJob = z.infer<typeof LandJob>;

export const Proof = z.union([
  z.object({ sameTreeAs: Commit }).describe("Its tree is that of a change which passed"),
  z.object({ provenTree: Commit }),
  z.object({ runs: Runs }),
]);
export type Proof = z.infer<typeof Proof>;

export const LandingIntent = z.object({
  head: Commit,
  tree: Commit,
  onto: Commit,
  changes: z
    .array(z.object({ task: z.string(), commit: Commit }))
    .min(1)
    .max(20),
  proof: Proof,
  fenced: z.boolean().optional().describe("Its push will need the beat's own ref to be at `head`"),
});
export type LandingIntent = z.infer<typeof LandingIntent>;

/** A change that could not go with its batch. */
export const Bounce = z.discriminatedUnion("cause", [
  z.object({ cause: z.literal("conflict"), task: z.string(), paths: z.array(z.string()) }),
  z.object({ cause: z.literal("red"), task: z.string(), run: CommandRun }),
  z.object({
    cause: z.literal("rewritten"),
    task: z.string(),
    base: Commit.optional().describe("The tip of the job's source"),
  }),
]);
export type Bounce = z.infer<typeof Bounce>;

const BatchFindings = {
  bounces: z.array(Bounce).max(20).default([]),
  flaky: Runs.default([]),
  rewound: z.boolean().optional().describe("The target no longer has the job's `lastTip`"),
};

export const LandOutcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("landed"), commit: Commit, ...BatchFindings }),
  z
    .object({ kind: z.literal("bounced"), commit: Commit, ...BatchFindings })
    .describe("Nothing landed"),
  z
    .object({
      kind: z.literal("carried"),
      base: Commit,
      commit: Commit,
      conflicts: z.array(z.string()),
      behind: z
        .literal(true)
        .optional()
        .describe("The host refused the old base's files. Otherwise its history was rewritten"),
      superseded: z.array(Commit).optional().describe("Where the job's `mergedRefs` are left"),
    })
    .describe("The beat's own ref has the first change, made on a new base"),
  z
    .object({ kind: z.literal("orphaned") })
    .describe("The job's source has lost the work's base, and the work cannot be carried"),
  z.object({ kind: z.literal("red_target"), commit: Commit, run: CommandRun }),
  z.object({ kind: z.literal("overtaken") }).describe("The target moved, or a change has left"),
  z.object({
    kind: z.literal("refused"),
    reason: z.string().max(20_000),
    settled: z.boolean().optional().describe("No earlier beat's push can still arrive"),
    advice: z.string().max(20_000).optional().describe("The cause and the cure, if they are known"),
  }),
]);
export type LandOutcome = z.infer<typeof LandOutcome>;
