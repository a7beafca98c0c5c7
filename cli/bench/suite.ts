import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { distance } from "fastest-levenshtein";
import picomatch from "picomatch";
import * as z from "zod";
import { CaseIntent, Check } from "../../shared/protocol/eval-case.ts";
import type { MarkdownFile } from "../../shared/protocol/front-matter.ts";
import { closedObject } from "../../shared/protocol/validation.ts";
import { Command } from "../../shared/protocol/workspace.ts";
import { readCheckFiles } from "../check-files.ts";
import { readTextFile } from "../decode.ts";
import { UsageError } from "../errors.ts";
import { isMeant, namesIn, readMarkdownFile } from "../org-files.ts";

/** The suite is beside `dist/`, in a clone and in the package alike. */
export const SHIPPED_SUITE = fileURLToPath(new URL("../../bench-suite", import.meta.url));

const SUITE_FILE = "suite.md";
const GOAL_ENTRIES = ["goal.md", "check", "solution.patch", "wrong.patch"];
const NAME_RULE = "give up to 60 letters, digits, _, . and -";
const SuiteName = z.string().regex(/^\w[\w.-]{0,59}$/);
const ShellLine = z
  .string({ error: "give a shell command, in quotes if it starts with [ or is only `true`" })
  .pipe(Command.min(1, "it is empty"));
const Revision = z
  .string({ error: "give a commit or a tag, in quotes if it is all digits" })
  .min(1)
  .max(500);

const SuiteFile = closedObject({
  repos: z
    .record(SuiteName, closedObject({ setup: Command.optional(), test: ShellLine }), {
      error: ({ code }) => (code === "invalid_key" ? NAME_RULE : undefined),
    })
    .default({}),
});

const GoalFile = closedObject({
  repo: z.string({ error: "give the name of its repository" }).min(1).max(200),
  check: ShellLine,
  kind: z.string().optional(),
  tags: z.array(z.string()).optional(),
  base: Revision.optional(),
  solution: Revision.optional(),
});
type GoalFields = z.infer<typeof GoalFile>;

interface Patches {
  solution?: string;
  wrong?: string;
}

/** A folder of the suite, or else one of the org's repositories. */
export type SuiteRepo = { name: string } & (
  | {
      kind: "folder";
      folder: string;
      setup?: string;
      test: string;
      patches: Patches;
    }
  | { kind: "registered"; base: string; solution?: string }
);

export interface SuiteGoal {
  id: string;
  intent: string;
  check: Check;
  repo: SuiteRepo;
}

/** `name` is the folder as the user knows it. */
export async function readSuite(folder: string, name: string): Promise<SuiteGoal[]> {
  const { repos } = await readMarkdownFile(
    join(folder, SUITE_FILE),
    `${name}/${SUITE_FILE}`,
    (file) => file.read(SuiteFile, file.fields),
  );
  const entries = (await namesIn(join(folder, "goals"))).filter(isMeant).sort();
  if (entries.length === 0)
    throw new UsageError(`${name} has no goals. Each is a folder in goals/, with a goal.md.`);
  const goals: SuiteGoal[] = [];
  for (const id of entries) goals.push(await readGoal({ folder, name, repos }, id));
  return goals;
}

interface Suite extends z.infer<typeof SuiteFile> {
  folder: string;
  name: string;
}

async function readGoal(suite: Suite, id: string): Promise<SuiteGoal> {
  const [folder, name] = [join(suite.folder, "goals", id), `${suite.name}/goals/${id}`];
  if (!SuiteName.safeParse(id).success) throw new UsageError(`Rename ${name}: ${NAME_RULE}.`);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${name} is no folder. Each goal is one, with a goal.md.`);
  const entries = (await namesIn(folder)).filter(isMeant);
  refuseMisnamed(name, entries);
  const readPatch = async (entry: string): Promise<string | undefined> =>
    entries.includes(entry)
      ? await readTextFile(join(folder, entry), `${name}/${entry}`)
      : undefined;
  const patches = {
    solution: await readPatch("solution.patch"),
    wrong: await readPatch("wrong.patch"),
  };
  const files = entries.includes("check")
    ? await readCheckFiles(join(folder, "check"), `${name}/check`)
    : {};
  return await readMarkdownFile(join(folder, "goal.md"), `${name}/goal.md`, (file) => {
    const fields = file.read(GoalFile, file.fields);
    return {
      id,
      intent: file.readBody(CaseIntent, "the goal"),
      check: file.read(Check, { commands: [fields.check], files }),
      repo: repoOf(suite, file, fields, patches),
    };
  });
}

/** Without its files a check is red on every arm, and only after the replays have been paid for. */
function refuseMisnamed(name: string, entries: string[]): void {
  const stem = (entry: string): string => entry.replace(/\..*/, "").toLowerCase();
  const others = entries.filter((entry) => !GOAL_ENTRIES.includes(entry));
  for (const meant of GOAL_ENTRIES.filter((entry) => !entries.includes(entry))) {
    const slip = others.find((entry) => distance(stem(entry), stem(meant)) <= 1);
    if (slip === undefined) continue;
    const way = meant === "check" ? "A check's files go in the folder check" : `Name it ${meant}`;
    throw new UsageError(`${name}/${slip} would not be read. ${way}.`);
  }
}

function repoOf(suite: Suite, file: MarkdownFile, fields: GoalFields, patches: Patches): SuiteRepo {
  const { repo: name, base, solution } = fields;
  const badRepo = (why: string): Error => file.problem(["repo"], why);
  if (!Object.hasOwn(suite.repos, name)) {
    if (base === undefined)
      throw badRepo(
        `${SUITE_FILE} has no repository "${name}". For one of the org's, give the \`base\` to start from`,
      );
    if ((patches.solution ?? patches.wrong) !== undefined)
      throw badRepo(
        `patches are only for a folder of the suite. For ${name}, give a \`solution\` commit`,
      );
    return { kind: "registered", name, base, solution };
  }
  const [folder, commands] = [join(suite.folder, "repos", name), suite.repos[name]];
  if (commands === undefined || !existsSync(folder))
    throw badRepo(`there is no folder ${suite.name}/repos/${name}`);
  if ((base ?? solution) !== undefined)
    throw file.problem(
      [base ? "base" : "solution"],
      `${name} is a folder of the suite, and has no commits to name`,
    );
  return { kind: "folder", name, folder, patches, ...commands };
}

/** Chooses goals by their ids, by patterns of ids, or as the first so many. */
export function chooseGoals<Goal extends { id: string }>(
  goals: Goal[],
  wanted: string[] | undefined,
): Goal[] {
  if (wanted === undefined) return goals;
  const [first = ""] = wanted;
  const isCount =
    wanted.length === 1 && /^[1-9]\d*$/.test(first) && !goals.some(({ id }) => id === first);
  if (isCount) return goals.slice(0, Number(first));
  const unknown = wanted.find((pattern) => !goals.some(({ id }) => picomatch.isMatch(id, pattern)));
  if (unknown !== undefined)
    throw new UsageError(
      `The suite has no goal "${unknown}". It has: ${goals.map(({ id }) => id).join(", ")}.`,
    );
  return goals.filter(({ id }) => picomatch.isMatch(id, wanted));
}
