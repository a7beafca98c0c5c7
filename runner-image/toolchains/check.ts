import { detectCommands } from "../../shared/detection/commands.ts";
import { readCommitted } from "../../shared/detection/committed.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import { type Commands, describeExit, isGreen } from "../../shared/protocol/suite.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { ADVICE, needsOf, runProvision, type ToolContext } from "./provide.ts";
import { toolOf } from "./tools.ts";

const MAX_FAULTS = 8;
const MAX_DETAIL = 1900;
const LIST_MISSING = 'for name; do command -v -- "$name" >/dev/null || echo "lacks $name"; done';

/** A repository's first goal detects the commands that it lacks, and a check may come before that. */
export async function expectCommands(tree: Tree, given: Commands): Promise<Commands> {
  const detected = await detectCommands(tree);
  // A file that cannot be read is reported by `checkTools`.
  const committed = await readCommitted(tree).catch(() => undefined);
  return {
    ...given,
    setup: given.setup ?? committed?.setupCommand ?? detected.setup,
    test: given.test ?? committed?.testCommand ?? detected.test,
    checks: given.checks ?? committed?.checkCommands ?? detected.checks,
    hooks: given.hooks ?? (committed?.commitHooks || undefined),
  };
}

/** Provides a commit's tools as setup would, runs each, and looks for the commands' other programs. */
export async function checkTools(
  context: ToolContext,
  commit: string,
  name: string,
): Promise<Finding[]> {
  const found = await inspect(context, commit).catch((error: unknown) => [
    failed(describeError(error)),
  ]);
  const well = found.filter(({ status }) => status === "ok").map(({ detail }) => detail);
  const faults = found.filter(({ status }) => status !== "ok").slice(0, MAX_FAULTS);
  const all = [
    ...(well.length > 0 ? [{ status: "ok", detail: well.join("; ") } as const] : []),
    ...faults,
  ];
  return all.map(({ status, detail }) => finding(name, status, clip(detail, MAX_DETAIL)));
}

type Result = Omit<Finding, "name">;

function failed(detail: string): Result {
  return { status: "failed", detail };
}

async function inspect(context: ToolContext, commit: string): Promise<Result[]> {
  const { mirror, sandbox } = context;
  // The commands are not known while the repository's own file cannot be read.
  await readCommitted(await mirror.tree(commit));
  const needs = await needsOf(context, commit);
  await sandbox.volume.clear();
  await sandbox.volume.checkOut(mirror, commit);
  const provision =
    needs.wants.length > 0 ? await runProvision(context, needs) : { tools: [], output: "" };
  if (typeof provision === "string") return [failed(provision)];
  const results = provision.tools.map(({ isMet, isNeeded, detail }): Result => {
    if (isMet) return { status: "ok", detail };
    return { status: isNeeded ? "failed" : "warning", detail: `${detail}\n${ADVICE}` };
  });
  if (provision.output !== "" && provision.tools.some(({ isMet }) => !isMet)) {
    results.push({ status: "warning", detail: provision.output });
  }
  const unmet = provision.tools.flatMap(({ tool, isMet }) => (isMet ? [] : toolOf(tool).programs));
  const programs = needs.programs.filter((program) => !unmet.includes(program));
  return [...results, ...(await findPrograms(context, programs))];
}

async function findPrograms({ sandbox }: ToolContext, programs: string[]): Promise<Result[]> {
  if (programs.length === 0) return [];
  const run = await sandbox.run(["sh", "-c", LIST_MISSING, "sh", ...programs], {
    timeoutSeconds: 60,
    isSetup: true,
  });
  if (!isGreen(run)) return [failed(`A command ${describeExit(run)}: ${run.output}`)];
  const missing = run.output.match(/(?<=^lacks ).*/gm)?.join(", ");
  if (missing === undefined)
    return [{ status: "ok", detail: `the sandbox has ${programs.join(", ")}` }];
  const advice =
    "Install it on the machine or in the image. If it is installed, see `sandbox.readPaths`.";
  return [failed(`The commands run ${missing}, which the sandbox lacks. ${advice}`)];
}
