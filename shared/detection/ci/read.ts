import { basename, join, relative } from "node:path/posix";
import { readRules, recipeOf } from "../makefile.ts";
import { bare, isAssignment, optionValues, splitCommands, type Words } from "../shell.ts";
import { has, subtree, type Tree } from "../tree.ts";
import { githubJobs } from "./github.ts";
import { gitlabJobs } from "./gitlab.ts";
import { type CiCommand, type CiJob, type JobScript, NOT_FOR_TESTS } from "./job.ts";

/** How many scripts and make targets of one job are looked into. */
const MAX_CALLS = 20;
const MAIN_NAME =
  /^\.?(ci|gitlab-ci|main|build|(run-|unit-?)?tests?|test-unit|unit|linux)(\.ya?ml)?$/i;

/** The jobs that test a change. The likeliest to run the main suite come first. */
export async function readCi(tree: Tree): Promise<CiJob[]> {
  const scripts = [...(await githubJobs(tree)), ...(await gitlabJobs(tree))];
  const rank = ({ file, name }: JobScript): number =>
    (MAIN_NAME.test(basename(file)) ? 0 : 2) + (MAIN_NAME.test(name) ? 0 : 1);
  const wanted = scripts
    .filter(({ name }) => !NOT_FOR_TESTS.test(name))
    // A file such as `test-and-release.yml` has both kinds of job.
    .filter(({ file, name }) => !NOT_FOR_TESTS.test(basename(file)) || /test/i.test(name))
    .sort((a, b) => rank(a) - rank(b));
  return await Promise.all(wanted.map((job) => readJob(tree, job)));
}

/** What the jobs run in one folder, as if that were the root. */
export function jobsIn(jobs: CiJob[], folder: string): CiJob[] {
  return jobs.map((job) => ({
    ...job,
    commands: job.commands
      .map((command) => ({
        ...command,
        folder: relative(`/${folder}`, `/${command.folder}`) || ".",
      }))
      .filter((command) => !command.folder.startsWith("..")),
  }));
}

async function readJob(tree: Tree, { steps, ...job }: JobScript): Promise<CiJob> {
  const commands: CiCommand[] = [];
  let calls = 0;
  const add = async (step: JobScript["steps"][number]): Promise<void> => {
    for (const command of commandsOf(step)) {
      commands.push(command);
      const called = calls < MAX_CALLS ? await calledBy(tree, command) : undefined;
      if (called === undefined) continue;
      calls++;
      await add({ ...called, env: command.env });
    }
  };
  for (const step of steps) await add(step);
  return { ...job, commands, text: steps.map(({ script }) => script).join("\n") };
}

/** Each with the folder that it runs in. */
function commandsOf({ script, folder, env }: JobScript["steps"][number]): CiCommand[] {
  const outer: string[] = [];
  let here = move(".", folder);
  return unconditional(splitCommands(script)).flatMap((all) => {
    const words = bare(all);
    const [program = "", argument = ""] = words;
    if (program === "(" || program === "pushd") outer.push(here);
    if (program === "cd" || program === "pushd") here = move(here, argument);
    if (program === ")" || program === "popd") here = outer.pop() ?? here;
    if (/^(|[()]|cd|pushd|popd)$/.test(program)) return [];
    const own = all.slice(0, -words.length).filter(isAssignment);
    const pairs = own.map((word) => word.split(/=(.*)/s, 2));
    return { folder: here, words, env: { ...env, ...Object.fromEntries(pairs) } };
  });
}

/** Leaves out what is in a branch or a loop. */
function unconditional(commands: Words[]): Words[] {
  let depth = 0;
  return commands.filter((words) => {
    const first = words.find((word) => !/^(then|else|do)$/.test(word)) ?? "";
    if (/^(if|for|while|until|case)$/.test(first)) depth++;
    const isOutside = depth <= 0;
    if (/^(fi|done|esac)$/.test(first)) depth--;
    return isOutside;
  });
}

function move(from: string, to: string): string {
  return join(from, to).replace(/\/$/, "");
}

/** The text of the committed shell script, or of the make targets, that a command runs. */
async function calledBy(
  tree: Tree,
  { folder, words: [program = "", ...args] }: CiCommand,
): Promise<{ script: string; folder: string } | undefined> {
  if (program === "make") {
    const inside = move(folder, optionValues(args, /^(-C|--directory)$/)[0] ?? ".");
    const rules = await readRules(subtree(tree, inside));
    const named = args.filter((word) => rules.has(word));
    const first = [...rules.keys()].filter((target) => !target.startsWith(".")).slice(0, 1);
    const recipes = (args.length > 0 ? named : first).map((target) => recipeOf(target, rules));
    // Each line of a recipe has a shell of its own.
    return { script: recipes.join("\n").replace(/^.+$/gm, "($&\n)"), folder: inside };
  }
  const name = /^(ba)?sh$/.test(program) ? args.find((word) => !word.startsWith("-")) : program;
  const path = join(folder, name ?? "");
  if (!has(tree, path)) return undefined;
  const script = await tree.read(path);
  return path.endsWith(".sh") || /^#!.*\b(ba)?sh\b/.test(script) ? { script, folder } : undefined;
}
