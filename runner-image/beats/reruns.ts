import type { Assignment } from "../../shared/protocol/runner.ts";
import { type CommandRun, isGreen, MAX_NAMED_TESTS } from "../../shared/protocol/suite.ts";
import { clip } from "../../shared/protocol/text.ts";

/** A change that has been red is believed after this many green runs in a row. */
export const PASSES_IN_A_ROW = 3;
const FAILURE_CHARACTERS = 2000;

/** How many green runs in a row it takes, given the red ones so far. */
export type PassesNeeded = (reds: CommandRun[]) => number;

/** One pass is enough on a commit with no change in it, since no change can be the cause. */
export const WITHOUT_CHANGE: PassesNeeded = () => 1;

/** One pass excuses only tests that have been flaky by name on a baseline. */
export function withChange({ knownFlaky }: Pick<Assignment, "knownFlaky">): PassesNeeded {
  const isKnown = ({ failed = [] }: CommandRun): boolean =>
    failed.length > 0 &&
    failed.length < MAX_NAMED_TESTS &&
    failed.every((name) => knownFlaky.includes(name));
  return (reds) => (reds.every(isKnown) ? 1 : PASSES_IN_A_ROW);
}

/**
 * Runs the steps again until they have passed often enough, or one has been red twice. `again` must
 * start from fresh files, or a test could fail once, and pass on what it left behind.
 */
export async function rerunReds(
  first: CommandRun[],
  again: () => Promise<CommandRun[]>,
  passesNeeded: PassesNeeded,
): Promise<CommandRun[]> {
  const reds: CommandRun[] = [];
  const passed = new Set<string>();
  let passes = 0;
  for (let runs = first; ; runs = await again()) {
    const red = firstRed(runs);
    for (const run of runs.filter(isGreen)) passed.add(run.command);
    passes = red === undefined ? passes + 1 : 0;
    if (red === undefined && passes < passesNeeded(reds)) continue;
    if (red === undefined) return runs.map((run) => markFlaky(run, reds, passes));
    const isRepeated = reds.some(({ command }) => command === red.command);
    if (isRepeated && passed.has(red.command))
      return runs.map((run) => (run === red ? { ...run, unsteady: true } : run));
    if (isRepeated || red.name === "setup" || red.noTests) return runs;
    reds.push(red);
  }
}

export function firstRed(runs: CommandRun[]): CommandRun | undefined {
  return runs.find((run) => !isGreen(run));
}

function markFlaky(run: CommandRun, reds: CommandRun[], passes: number): CommandRun {
  const red = reds.find(({ command }) => command === run.command);
  // Several passes with no red run here mean that an earlier attempt was red.
  if (reds.length === 0 && passes > 1 && run.name !== "setup") return { ...run, passes };
  if (red === undefined) return run;
  const output = `[downbeat] Its red run:\n${clip(red.output, FAILURE_CHARACTERS)}`;
  return { ...run, flaky: red.failed ?? [], passes, output };
}
