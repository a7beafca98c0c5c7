import * as z from "zod";
import { Idleness } from "../../protocol/breakdown.ts";
import { Identity } from "../../protocol/commits.ts";
import { DeclaredEdit } from "../../protocol/evidence.ts";
import { Ablation, Fixture } from "../../protocol/experiment.ts";
import { Source } from "../../protocol/landing.ts";
import { Commit } from "../../protocol/names.ts";
import { Picture } from "../../protocol/pictures.ts";
import { Counters } from "../../protocol/stats.ts";
import { CommittedSettings } from "../../protocol/suite.ts";
import { Origin } from "../../protocol/task.ts";
import { PullRequestView } from "../../protocol/threads.ts";
import { FORMAT_4_SERVICE, withTextId } from "../format-4.ts";
import { goalPartition } from "../ids.ts";
import { sortable, type Table } from "../table.ts";
import { Incident } from "./account.ts";
import { BaselineResult } from "./baseline.ts";

/** Another goal, or one of its tasks, as this goal last saw it. */
const Predecessor = z.object({
  id: z.string(),
  status: z.enum(["open", "done", "lost"]),
  /** Once it is done: its work, if that is in the same repository. */
  commit: Commit.optional(),
  /** Where that commit left the history that people keep. */
  source: Source.optional(),
  /** The declared edits in that commit, unless it has been merged. */
  edits: z.array(DeclaredEdit).optional(),
  /** Once it is lost: how. */
  fate: z.string().optional(),
});
export type Predecessor = z.infer<typeof Predecessor>;

/** A goal that is run only to be scored. It pushes nothing, and leaves no trace in the org. */
const Replay = z.object({
  /** The blob that holds what the scorer runs. */
  check: z.string(),
  fixture: Fixture.optional(),
  /** The blob that holds the lessons that it may draw on. */
  lessons: z.string().optional(),
  ablation: Ablation.optional(),
  /** The part of its cap that is kept from its agents, and given back for its scorer. */
  scoring: z.number().int(),
  /** No agent runs: its base is scored as it is. */
  gradeOnly: z.literal(true).optional(),
});

/** The time in which a goal has had no beat, in milliseconds by its cause. */
const Waits = z.object({
  past: z.partialRecord(Idleness, z.number()),
  current: z.object({ kind: Idleness, since: z.number() }).optional(),
});
export type Waits = z.infer<typeof Waits>;

/**
 * What a goal's tasks share. Every commit that changes one of them also writes this row, so its
 * version guards the whole goal.
 */
export const Goal = z.object({
  id: z.string(),
  repo: z.string(),
  base: Commit,
  /** The last commit known to have landed on the integration ref. */
  tip: Commit,
  branch: z.string().optional(),
  /** Unless it lands as a branch: the branch that it started from. */
  baseBranch: z.string().optional(),
  /** The ref of the branch that it started from, however it lands. */
  source: z.string().optional(),
  /** Its base was on no branch when it was submitted, as on a detached HEAD. */
  unbranched: z.literal(true).optional(),
  /** The latest commit of that branch which its work has, if that may not be its base. */
  since: Commit.optional(),
  /** Its tips from before each time that its tasks' work was carried to a new base. */
  superseded: z.array(Commit).optional(),
  /** The thread that it came from, and how many strangers' comments were left out. */
  issue: z
    .object({
      service: z.string(),
      number: z.string(),
      url: z.string(),
      /** Its service is no forge. The goals that are linked to this one report there too. */
      standalone: z.literal(true).optional(),
      omitted: z.number(),
      unseen: z.array(z.string()).optional().describe("Why some of its pictures were left out"),
    })
    .optional(),
  /** What it was asked or fired with may be private, so git and the forge are told none of that. */
  confidential: z.literal(true).optional(),
  /** Set under `landing: pr`. */
  proposal: z
    .object({
      pull: PullRequestView.optional(),
      causes: z.array(z.string()).describe("Of its repairs"),
    })
    .optional(),
  /** The settings in its base's own file, once a baseline has read that. */
  committed: CommittedSettings.optional(),
  /** That file cannot be understood. The baseline's reason says why. */
  hasBadFile: z.literal(true).optional(),
  baseline: BaselineResult.optional(),
  /** The id of its latest baseline's shared row, and the hash of the settings in that id. */
  baselineKey: z.object({ id: z.string(), settings: z.string() }).optional(),
  /** Its branches took only signed commits when it was submitted, and the org had no key. */
  hostSigns: z.literal(true).optional(),
  refPrefix: z.string(),
  /** Its integration ref. Absent up to format 4, when that had the published branch's name. */
  ref: z.string().optional(),
  /** Set once a beat that pushes nothing may have stored commits as bundles. */
  shelved: z.literal(true).optional(),
  harness: z.string(),
  /** The harness version's own threshold, if it has one. */
  passThreshold: z.number().optional(),
  /** Counts that have yet to be added to the stats. An experiment's goal never adds its counts. */
  counters: Counters.optional(),
  /** Set on a replay, and on an evolver's goal. */
  experiment: z.string().optional(),
  replay: Replay.optional(),
  requester: z.string(),
  /** As the service that the request came from would credit the requester. */
  requesterIdentity: Identity.optional(),
  /** Those who have added words of their own to the request, and when each last did. */
  steerers: z.array(z.object({ name: z.string(), at: z.number() })).optional(),
  origin: Origin.optional(),
  attachments: z.array(Picture).optional(),
  /** The `history` of the routine that fired it. `env` has that routine's variables. */
  routine: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  /** The blob that holds what its routine was fired with. */
  payloads: z.string().optional(),
  after: z.array(Predecessor).optional(),
  /** Set once the work of those has been merged into `base`: what that was before. */
  submittedBase: Commit.optional(),
  /** Other goals wait for it. */
  followed: z.literal(true).optional(),
  /** How many messages people have sent to it and its tasks. */
  messages: z.number().optional(),
  /** Set if a message to a finished goal started it. */
  continues: z
    .object({
      goal: z.string(),
      /** The blob that holds all that was asked and said before. */
      history: z.string(),
      /** That goal's branch, on which this one lands unless its baseline finds it merged or gone. */
      branch: z.string().optional(),
      /** The ref that the branch is for. */
      source: z.string().optional(),
      /** Where the work on that branch left the history that people keep. */
      origin: Source.optional(),
    })
    .optional(),
  /** The latest goal that a message to this one has started. */
  continuedBy: z.string().optional(),
  createdAt: z.number(),
  /** When it ended or went into review, while it is so. Its librarian may run on after that. */
  finishedAt: z.number().optional(),
  /** Set while all its tasks are final. */
  endedAt: z.number().optional(),
  /** Absent if it began up to format 4. */
  waits: Waits.optional(),
  /** When a beat last took over a landing whose push had no fence. */
  unfencedAt: z.number().optional(),
  /** Set before `gc` removes anything of it. From then on, none of its work can be reopened. */
  collectedAt: z.number().optional(),
  /** `gc` has found its published branch merged, and has deleted it. */
  isBranchDeleted: z.literal(true).optional(),
  /** The number of its latest batch of events. */
  sequence: z.number(),
  /** The id of its latest standby runner, and whether that is still waiting. */
  standby: z.object({ latest: z.string(), waiting: z.literal(true).optional() }).optional(),
  budget: z.object({
    cap: z.number().int(),
    /** By beats that have ended. */
    spent: z.number().int(),
    /** The allowances of live beats, and what is set aside for a standby. */
    lent: z.number().int(),
    /** The part of `spent` that is Fargate time. */
    compute: z.number().int().optional(),
    /** The part of `compute` that standbys have added. */
    waiting: z.number().int().optional(),
    incident: Incident.optional(),
  }),
});
export type Goal = z.infer<typeof Goal>;

export const OPEN_GOALS = { index: "agenda", partition: "goals#open" } as const;
export const ENDED_GOALS = { index: "agenda", partition: "goals#ended" } as const;
export const ALL_GOALS = { index: "catalog", partition: "goals" } as const;

/** Its place among the open goals, or among those that have ended. */
export function agendaPlace({ id, createdAt, finishedAt, endedAt }: Goal): string {
  return `${sortable(finishedAt ?? endedAt ?? createdAt)}#${id}`;
}

export const Goals: Table<Goal> = {
  schema: Goal,
  key: (id) => ({ pk: goalPartition(id), sk: "goal" }),
  id: (goal) => goal.id,
  indexes(goal) {
    const { id, createdAt, endedAt, experiment } = goal;
    const { partition } = endedAt === undefined ? OPEN_GOALS : ENDED_GOALS;
    const agenda = { partition, sort: agendaPlace(goal) };
    // Hundreds of replays would bury the team's own goals. Their experiment lists them.
    if (experiment !== undefined) return endedAt === undefined ? { agenda } : {};
    return {
      agenda,
      catalog: { partition: ALL_GOALS.partition, sort: `${sortable(createdAt)}#${id}` },
    };
  },
  migrations: {
    5: (row) =>
      row.issue
        ? { ...row, issue: { ...withTextId(row.issue, "number"), service: FORMAT_4_SERVICE } }
        : row,
  },
};
