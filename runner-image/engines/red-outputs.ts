import { join } from "node:path";
import { isGreen } from "../../shared/protocol/suite.ts";
import type { BeatContext } from "../beats/context.ts";
import { list } from "./markup.ts";
import notice from "./notices/red-outputs.md";
import type { Findings } from "./prompt.ts";

/** Puts the whole output of each red run that the brief quotes in a file. Returns the notice. */
export async function fileRedOutputs(
  { assignment, sandbox }: BeatContext,
  { runs = [] }: Findings,
): Promise<string[]> {
  const outputs = [
    { name: "last-attempt", whole: assignment.redOutput },
    ...runs.flatMap((run, at) => (isGreen(run) ? [] : { ...run, name: `${run.name}-${at + 1}` })),
  ];
  const paths: string[] = [];
  for (const { name, whole } of outputs) {
    if (whole === undefined) continue;
    const path = join(sandbox.volume.paths.tmp, `${name}.log`);
    await sandbox.volume.replaceFile(path, whole);
    paths.push(path);
  }
  return list(notice.trim(), paths);
}
