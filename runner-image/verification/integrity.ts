import type { Tree } from "../../shared/detection/tree.ts";
import { describeFlag, type Flag, MAX_FLAGS } from "../../shared/protocol/evidence.ts";
import type { JobOf, OutcomeOf } from "../../shared/protocol/runner.ts";
import { type CommandRun, isGreen } from "../../shared/protocol/suite.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { BeatContext } from "../beats/context.ts";
import { orOnceMore, runSuite } from "../beats/suite.ts";
import type { FileChange } from "../git/changes.ts";
import { readTree } from "../git/tree.ts";
import { wasAsked } from "../integrity/asked.ts";
import type { Restoration } from "../sandbox/box.ts";

const RED_WHEN_RESTORED =
  "With the base's version of this and any other edited test, the tests are red.";

export interface Inspection {
  flags: Flag[];
  restore: Restoration[];
}

/** What the integrity monitor reads in the diff. Undefined where it is off. */
export async function inspect(
  context: BeatContext,
  job: JobOf<"verify">,
  files: FileChange[],
): Promise<Inspection | undefined> {
  if (job.integrity === undefined) return undefined;
  const { mirror, assignment } = context;
  const treeAt = (commit: string): Promise<Tree> => readTree((args) => mirror.git(args), commit);
  const steps = assignment.suite.map(({ command }) => command);
  const { inspectChange } = await import("../integrity/monitor.ts");
  const { flags, restore } = await inspectChange({
    files,
    commands: [...new Set([assignment.commands.test ?? [], steps].flat())],
    base: await treeAt(job.base),
    head: await treeAt(job.commit),
  });
  return { flags: raise(context, job, flags), restore };
}

/**
 * Runs the tests on the change's code, with the base's grading files. It takes the whole suite:
 * `taskTestCommand` may leave the edited test out, and landing runs only the edited version.
 */
export async function regrade(
  context: BeatContext,
  job: JobOf<"verify">,
  { flags, restore }: Inspection,
): Promise<Pick<OutcomeOf<"verified">, "flags" | "regraded">> {
  const { mirror, sandbox, assignment, log } = context;
  const { test: command } = assignment.commands;
  if (restore.length === 0 || command === undefined) return { flags };
  const run = async (): Promise<CommandRun[]> => {
    log.note(
      `with the base's grading files: ${clip(restore.map(({ path }) => path).join(", "), 1000)}`,
    );
    await sandbox.box.restore({ last: false });
    await sandbox.box.revert(mirror, job.base, restore);
    return await runSuite(context, [], [{ name: "test", command }]);
  };
  const [regraded] = await orOnceMore(await run(), run);
  if (regraded === undefined || isGreen(regraded)) return { flags, regraded };

  const edited = restore.filter(({ to }) => to !== "nothing");
  const unflagged = (edited.length > 0 ? edited : restore)
    .filter(({ path }) => !flags.some((flag) => flag.path === path))
    .map(({ path }) => ({ kind: "regraded", path, detail: RED_WHEN_RESTORED }) as const);
  return { flags: mostTelling([...flags, ...raise(context, job, unflagged)]), regraded };
}

function raise(
  { log }: BeatContext,
  { integrity: task }: JobOf<"verify">,
  found: Omit<Flag, "asked">[],
): Flag[] {
  const flags = found.map(({ kind, path, line, detail }) => ({
    kind,
    path: clip(path, 300),
    line,
    detail: clip(detail, 300),
    asked: task !== undefined && (task.justified || wasAsked({ kind, path }, task)),
  }));
  for (const flag of flags) log.note(`flagged ${describeFlag(flag)}`);
  return mostTelling(flags);
}

/** One that nobody asked for must never be cut off the list. */
function mostTelling(flags: Flag[]): Flag[] {
  return flags.toSorted((a, b) => Number(a.asked) - Number(b.asked)).slice(0, MAX_FLAGS);
}
