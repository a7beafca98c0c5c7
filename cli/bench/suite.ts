import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import picomatch from "picomatch";
import { z } from "zod";
import { CaseIntent, Check } from "../../shared/protocol/eval-case.ts";
import { Fixture } from "../../shared/protocol/experiment.ts";
import { MarkdownFile } from "../../shared/protocol/front-matter.ts";
import { closedObject } from "../../shared/protocol/validation.ts";
import { Command } from "../../shared/protocol/workspace.ts";
import { readCheckFiles } from "../check-files.ts";
import { readTextFile } from "../decode.ts";
import { asUsageError, UsageError } from "../errors.ts";
import { isMeant, namesIn } from "../org-files.ts";

/** Beside `dist/`, in a clone and in the package alike. */
export const SHIPPED_SUITE = fileURLToPath(new URL("../../bench-suite", import.meta.url));

const SUITE_FILE = "suite.md";
const SuiteName = z.string().regex(/^\w[\w.-]{0,59}$/, "give up to 60 letters, digits, _, . and -");
const Revision = z
  .string({ error: "give a commit or a tag, in quotes if it is all digits" })
  .min(1)
  .max(500);

const SuiteFile = closedObject({
  repos: z.record(SuiteName, Fixture.omit({ bundle: true })).default({}),
});

const GoalFile = closedObject({
  id: SuiteName,
  intent: CaseIntent,
  repo: z.string().min(1).max(200),
  check: Command.min(1),
  kind: z.string().optional(),
  tags: z.array(z.string()).optional(),
  base: Revision.optional(),
  solution: Revision.optional(),
});

/** A folder of the suite, or else one of the org's repositories. */
export type SuiteRepo = { name: string } & (
  | {
      kind: "folder";
      folder: string;
      setup?: string;
      test: string;
      patches: { solution?: string; wrong?: string };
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
  const { repos } = await readMarkdown(folder, name, SUITE_FILE, (file) =>
    file.read(SuiteFile, file.fields),
  );
  const entries = (await namesIn(join(folder, "goals"))).filter(isMeant).sort();
  if (entries.length === 0)
    throw new UsageError(`${name} has no goals. Each is a folder in goals/, with a goal.md.`);
  const goals: SuiteGoal[] = [];
  for (const id of entries) goals.push(await readGoal({ folder, name, repos }, id));
  return goals;
}

async function readMarkdown<Value>(
  folder: string,
  name: string,
  path: string,
  read: (file: MarkdownFile) => Value,
): Promise<Value> {
  const text = await readTextFile(join(folder, path), `${name}/${path}`);
  return asUsageError(() => read(new MarkdownFile(`${name}/${path}`, text)));
}

interface Suite extends z.infer<typeof SuiteFile> {
  folder: string;
  name: string;
}

async function readGoal(suite: Suite, id: string): Promise<SuiteGoal> {
  const { folder, name } = suite;
  const optional = async <Value>(
    path: string,
    read: (path: string, name: string) => Promise<Value>,
  ): Promise<Value | undefined> => {
    const place = join(folder, "goals", id, path);
    return existsSync(place) ? await read(place, `${name}/goals/${id}/${path}`) : undefined;
  };
  const files = (await optional("check", readCheckFiles)) ?? {};
  const patches = {
    solution: await optional("solution.patch", readTextFile),
    wrong: await optional("wrong.patch", readTextFile),
  };
  return await readMarkdown(folder, name, `goals/${id}/goal.md`, (file) => {
    const { intent, check, repo, base, solution } = file.read(GoalFile, {
      intent: file.body,
      ...file.fields,
      id,
    });
    const goal = { id, intent, check: file.read(Check, { commands: [check], files }) };
    const commands = Object.hasOwn(suite.repos, repo) ? suite.repos[repo] : undefined;
    if (commands === undefined) {
      if (base !== undefined)
        return { ...goal, repo: { kind: "registered", name: repo, base, solution } };
      throw file.problem(
        ["repo"],
        `${SUITE_FILE} has no repository "${repo}". For one of the org's, give the \`base\` to start from`,
      );
    }
    const place = join(folder, "repos", repo);
    if (!existsSync(place))
      throw file.problem(["repo"], `there is no folder ${name}/repos/${repo}`);
    if ((base ?? solution) !== undefined)
      throw file.problem(
        [base ? "base" : "solution"],
        `${repo} is a folder of the suite, and has no commits to name`,
      );
    return { ...goal, repo: { kind: "folder", name: repo, folder: place, patches, ...commands } };
  });
}

/** By their ids or patterns of those, or the first so many. */
export function chooseGoals(goals: SuiteGoal[], wanted: string[] | undefined): SuiteGoal[] {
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
