import { detectHooks, editsHooks, type Hook } from "../../shared/detection/hooks.ts";
import { joinWords } from "../../shared/detection/shell.ts";
import type { Identities } from "../../shared/protocol/commits.ts";
import { type CommandRun, isGreen } from "../../shared/protocol/suite.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { FileChange } from "../git/changes.ts";
import type { Finding } from "../verification/flags.ts";
import { runForRepair } from "./commands.ts";
import type { BeatContext } from "./context.ts";

/** The shell found no such program or could not run it, or the run was stopped. */
const NOT_STARTED = [126, 127, null];
const REWRITES =
  "[downbeat] The hook rewrote files, as shown above. Make those edits a part of the change.";
const IS_SUMMARY =
  "[downbeat] The commit message is your `summary`, with trailers added. Mend it there: no file " +
  "needs to change. This is the message that was refused:";
const TRIAL = "Try the hook\n";
const CANNOT_RUN = "[downbeat] To work without the repository's hooks, set `commitHooks` to false.";

/** A commit, as git would show it to its hooks just before making it. */
export interface PendingCommit {
  /** The commit that it goes on top of. Its hooks are the ones that run. */
  base: string;
  message: string;
  identities?: Identities;
}

/** The hooks that the repository has at a commit, if they are to be run. */
export async function hooksAt(
  { assignment, mirror }: Pick<BeatContext, "assignment" | "mirror">,
  commit: string,
): Promise<Hook[]> {
  return assignment.commands.hooks ? await detectHooks(await mirror.tree(commit)) : [];
}

/** The next change would be held to the edited hook, so an edit to one decides a pass. */
export function hookEdits(files: FileChange[]): Finding[] {
  const detail = "This sets what the repository's commit hooks accept: leave it as it was.";
  return files
    .filter(
      ({ path, from = path, before, after }) =>
        editsHooks(path, before, after) || editsHooks(from, before, after),
    )
    .map(({ path }) => ({ kind: "grading", rule: "checker-config", path, detail }));
}

/**
 * A hook that cannot run here is nothing that an agent could mend, so the baseline tries each with
 * nothing staged. No message is known to be good, so `commit-msg` only has to start.
 */
export async function tryHooks(
  context: BeatContext,
  base: string,
  identities?: Identities,
): Promise<CommandRun[]> {
  const runs = await runHooks(context, { base, message: TRIAL, identities });
  return runs
    .filter(({ name, exitCode }) => name !== "commit-msg" || NOT_STARTED.includes(exitCode))
    .map((run) => (isGreen(run) ? run : { ...run, output: `${run.output}\n${CANNOT_RUN}` }));
}

/** Runs the hooks in the checkout, up to the first that is red, and leaves it unfit for more. */
export async function runHooks(
  context: BeatContext,
  pending: PendingCommit,
): Promise<CommandRun[]> {
  const { base, message, identities } = pending;
  const { author, committer } = identities ?? {};
  const env = {
    DOWNBEAT_COMMIT_MESSAGE: message,
    GIT_AUTHOR_NAME: author?.name,
    GIT_AUTHOR_EMAIL: author?.email,
    GIT_COMMITTER_NAME: committer?.name,
    GIT_COMMITTER_EMAIL: committer?.email,
  };
  const runs: CommandRun[] = [];
  for (const hook of await hooksAt(context, base)) {
    if (!runs.every(isGreen)) break;
    const run = await runForRepair(context, hook.name, hook.command, {
      env,
      script: scriptFor(hook, base),
    });
    const isRefused = hook.name === "commit-msg" && message !== TRIAL && !isGreen(run);
    runs.push(
      isRefused ? { ...run, output: `${run.output}\n${IS_SUMMARY}\n${clip(message, 2000)}` } : run,
    );
  }
  return runs;
}

/**
 * Stages the change on its base, with the base's own files for the hook, so that a change cannot
 * switch its hook off. A formatter that mends files and passes has still found a fault, since what
 * is published would not have its edits.
 */
function scriptFor({ command, prepare, files }: Hook, base: string): string {
  return [
    "set -e",
    `git reset --quiet --soft ${base}`,
    "git checkout-index --all --force",
    ...(files.length > 0 ? [joinWords("git", "checkout", "--quiet", base, "--", files)] : []),
    ...(prepare === undefined ? [] : [prepare]),
    // A hook that checks a sign-off or an address asks the config.
    '[ -z "$GIT_AUTHOR_NAME" ] || git config user.name "$GIT_AUTHOR_NAME"',
    '[ -z "$GIT_AUTHOR_EMAIL" ] || git config user.email "$GIT_AUTHOR_EMAIL"',
    'printf %s "$DOWNBEAT_COMMIT_MESSAGE" > .git/COMMIT_EDITMSG',
    "staged=$(git write-tree) code=0",
    // The relative entry is Husky's, and follows a hook that changes to a subfolder.
    'export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PWD/.venv/bin:$PATH"',
    `${joinWords("sh", "-c", command, "hook", ".git/COMMIT_EDITMSG")} || code=$?`,
    `git --no-pager diff --exit-code "$staged" || { ${joinWords("echo", REWRITES)}; exit 1; }`,
    "exit $code",
  ].join("\n");
}
