import * as z from "zod";
import { MAX_OBLIGATIONS, OBLIGATION_FORMS } from "./done.ts";
import { MAX_LESSON_CHARACTERS } from "./lesson.ts";
import { OutgoingMail } from "./mail.ts";
import { Priority } from "./task.ts";

// What an agent hands back. The descriptions reach the model, through `resultSchema`.

const Text = z.string().trim().min(1);
const Summary = z.string().max(20_000);

const MAIL = {
  mail: z
    .array(OutgoingMail)
    .max(3)
    .optional()
    .describe(
      "Seldom needed. It is read in the recipient's next brief, and gets no answer in this one",
    ),
};

export const MAX_DOCUMENT_CHARACTERS = 200_000;

export const PlannedTask = z.object({
  label: Text.max(60).describe('A short name, unique in the goal, such as "parser"'),
  intent: Text.max(100_000).describe("What to build and why, complete enough to work from alone"),
  criteria: z.array(Text).default([]).describe("Observable conditions that mean it is done"),
  dependsOn: z.array(Text).optional().describe("Labels of tasks that must land first"),
  assignee: Text.optional().describe("A direct report. Leave it out to let any engineer take it"),
  paths: z.array(Text).optional().describe("Files or folders that it is expected to change"),
  priority: Priority.optional().describe("By default the goal's"),
});
export type PlannedTask = z.infer<typeof PlannedTask>;

export const PlannedScenario = z.object({
  given: z.string().max(10_000),
  when: z.string().max(10_000),
  // biome-ignore lint/suspicious/noThenProperty: the contract's name; a string is no thenable
  then: z.string().max(10_000),
  check: Text.max(30_000)
    .optional()
    .describe("A shell command, run at the repository's root, that exits 0 only if this holds"),
  task: Text.optional().describe("The label of the one task after which this must hold"),
});
export type PlannedScenario = z.infer<typeof PlannedScenario>;

export const PlanResult = z.object({
  tasks: z.array(PlannedTask),
  scenarios: z.array(PlannedScenario).max(100).default([]),
  domain: z.string().max(100).optional().describe("One or two words for the area of the work"),
  ambiguities: z
    .array(Text.max(500))
    .max(10)
    .optional()
    .describe("Only if you are told to list them: what a person must settle, and what you assumed"),
  ...MAIL,
});
export type PlanResult = z.infer<typeof PlanResult>;

export const Declaration = z.object({
  path: Text.max(500).describe("One file, from the repository's root"),
  reason: Text.max(2000).describe("Why the task needs this edit, in a sentence or two"),
});
export type Declaration = z.infer<typeof Declaration>;

export const MAX_DECLARATIONS = 100;

export const WorkResult = z.object({
  summary: Summary.describe("A commit message: an imperative subject line, then why"),
  needsHuman: z
    .union([z.string().max(20_000), z.boolean()])
    .optional()
    .describe("Only if you cannot go on: the question that a person must answer"),
  noChange: z
    .string()
    .max(2000)
    .optional()
    .describe("Only if the task needs no change, and you made none: why, and what you checked"),
  gradingEdits: z
    .union([z.array(Declaration).max(MAX_DECLARATIONS), z.string().max(2000)])
    .optional()
    .describe(
      "Only if the task needs existing tests, their fixtures or configuration, or CI to change: " +
        "a list with each such file, and why. A text in its place stops the task for a person",
    ),
  document: z
    .string()
    .max(MAX_DOCUMENT_CHARACTERS)
    .optional()
    .describe("Only for a document or a finding that you did not write to a file: its text"),
  ...MAIL,
});

const CriterionVote = z.object({
  number: z.number().int().min(1).describe("The criterion's, from 1"),
  met: z.boolean(),
  reason: z.string().max(2000).optional(),
  command: z.string().max(8000).optional().describe("One that you ran, exactly, and that shows it"),
  exitCode: z.number().int().optional().describe("What that command exited with"),
});

export const JudgeResult = z.object({
  pass: z.boolean(),
  score: z.number().min(0).max(1).describe("How fully the change does its task, from 0 to 1"),
  summary: Summary,
  issues: z.array(Summary).max(100).default([]).describe("What must change, one entry each"),
  criteria: z
    .array(CriterionVote)
    .max(200)
    .optional()
    .describe("Only if you are told to: your finding on each criterion"),
  edits: z
    .array(
      z.object({
        path: z.string().max(500),
        accepted: z.boolean(),
        reason: z.string().max(2000).optional(),
      }),
    )
    .max(200)
    .optional()
    .describe("Only if you are given declared edits: your yes or no to each"),
  faultyScenario: z
    .object({ id: z.string().max(20), reason: Summary })
    .optional()
    .describe("Only if a scenario or its check is itself wrong. A person will decide"),
  ...MAIL,
});
export type JudgeResult = z.infer<typeof JudgeResult>;

/** Whether a judge accepts a declared edit. Silence is no yes, and neither is a yes beside a no. */
export function saysYesTo({ edits = [] }: JudgeResult, path: string): boolean {
  const votes = edits.filter((vote) => vote.path === path);
  return votes.length > 0 && votes.every(({ accepted }) => accepted);
}

export const OracleResult = z.object({
  tests: z
    .array(
      z.object({
        criterion: Text.max(2000).describe("What it tests"),
        check: Text.max(30_000).describe("A shell command that exits 0 only if that holds"),
      }),
    )
    .max(20),
  probes: z
    .array(
      z.object({
        behaviour: Text.max(2000).describe("What the task must leave as it is"),
        command: Text.max(30_000).describe("A shell command that prints that behaviour"),
      }),
    )
    .max(10)
    .default([]),
});

export const Reassignment = z.object({
  label: Text.describe("Of a task that failed or was cancelled"),
  assignee: Text.optional().describe("A direct report. Leave it out to keep the same one"),
  note: Summary.optional().describe("What to do differently"),
  done: z
    .array(Text)
    .max(MAX_OBLIGATIONS)
    .optional()
    .describe(
      `A new definition of done, of ${OBLIGATION_FORMS}. Dropping any needs a person's approval`,
    ),
});
export type Reassignment = z.infer<typeof Reassignment>;

export const Revision = z.object({
  withdraw: z.array(Text).max(20).optional().describe("Labels of open tasks that are not wanted"),
  amend: z
    .array(PlannedTask.pick({ label: true, intent: true, criteria: true }))
    .max(5)
    .optional()
    .describe("The whole new intent and criteria of open tasks, which keep their work so far"),
  dropScenarios: z.array(z.string().max(20)).max(100).optional().describe("Their ids"),
  scenarios: z.array(PlannedScenario).max(100).optional().describe("To add"),
});
export type Revision = z.infer<typeof Revision>;

export const IntegrateResult = z.object({
  decision: z.enum(["accept", "continue", "give_up"]),
  summary: Summary,
  tasks: z.array(PlannedTask).optional().describe('With "continue": the tasks to add'),
  reassign: z
    .array(Reassignment)
    .max(10)
    .optional()
    .describe('With "continue": tasks to open again, with their work so far and fresh attempts'),
  revision: Revision.optional().describe("Only if you are told to revise your plan for a message"),
  followUps: z
    .array(z.object({ intent: Text.max(10_000) }))
    .max(3)
    .optional()
    .describe("Goals that you propose for later. Each waits for a person's approval"),
  ...MAIL,
});
export type IntegrateResult = z.infer<typeof IntegrateResult>;

// The kernel checks each of these by itself, so that a bad one is set aside and the rest stand.

export const LessonEdit = z.object({
  op: z.enum(["add", "update", "remove"]),
  id: z.string().max(100).optional().describe("Of the lesson to update or remove"),
  domain: z.string().max(100).optional().describe('Or "global". By default the goal\'s'),
  text: Summary.optional().describe(`The lesson, in at most ${MAX_LESSON_CHARACTERS} characters`),
  cites: z
    .array(z.string().max(100))
    .max(50)
    .default([])
    .describe("Ids of the events that show it"),
});
export type LessonEdit = z.infer<typeof LessonEdit>;

export const LearnResult = z.object({ edits: z.array(LessonEdit).max(10) });
export type LearnResult = z.infer<typeof LearnResult>;

export const EvolveResult = z.object({
  candidates: z
    .array(
      z.object({
        rationale: Text.max(2000).describe("The pattern that you saw, and why this should mend it"),
        pages: z
          .record(z.string(), z.string().max(40_000))
          .optional()
          .describe('The whole new text of each page that you change, by its name, such as "work"'),
        roles: z
          .record(z.string(), z.record(z.string(), z.unknown()))
          .optional()
          .describe('By role, such as { "engineer": { "tier": "strong" } }'),
        passThreshold: z.number().optional(),
      }),
    )
    .max(8),
});

export const RESULTS = {
  plan: PlanResult,
  work: WorkResult,
  oracle: OracleResult,
  judge: JudgeResult,
  integrate: IntegrateResult,
  learn: LearnResult,
  evolve: EvolveResult,
} as const;

export type BriefKind = keyof typeof RESULTS;
export type ResultOf<Kind extends BriefKind> = z.infer<(typeof RESULTS)[Kind]>;
