import type { Bounce, Proof, QueuedChange } from "../../shared/protocol/landing.ts";
import type { CommandRun } from "../../shared/protocol/suite.ts";
import { firstRed, markFlaky, orOnceMore } from "../beats/suite.ts";

// Finds the changes of a batch that can land together. All are tried at once. If that is red, the
// first change to make it so is found by bisection and set aside, and the rest are tried again.

export interface Point {
  commit: string;
  tree: string;
}

/** A change, on top of those before it. */
export interface Stacked extends Point {
  task: string;
}

/** What sifting needs of git and of the sandbox. */
export interface Bench {
  stack(change: QueuedChange, onto: Point): Promise<Stacked | { conflicts: string[] }>;
  test(point: Point): Promise<CommandRun[]>;
  /** The trees that are known to pass, by their ids. */
  passed: Map<string, Proof>;
  /** Whether the tip itself is, even if that is no proof for a landing. */
  isTipGreen: boolean;
}

export type Sifted =
  | { kind: "sifted"; landing: Stacked[]; bounces: Bounce[]; flaky: CommandRun[] }
  | { kind: "red_target"; run: CommandRun };

export async function sift(bench: Bench, tip: Point, changes: QueuedChange[]): Promise<Sifted> {
  const landing: Stacked[] = [];
  const culprits: Bounce[] = [];
  const flaky: CommandRun[] = [];
  for (let waiting = changes; ; ) {
    const { stack, conflicts } = await stackAll(bench, landing.at(-1) ?? tip, waiting);
    const suspect = await findFirstRed(bench, stack);
    if (suspect === undefined) {
      const bounces = [...culprits, ...conflicts];
      return { kind: "sifted", landing: [...landing, ...stack], bounces, flaky };
    }
    const { at, point } = suspect;
    const runs = remember(bench, point, markFlaky(suspect.red, await bench.test(point)));
    const red = firstRed(runs);
    flaky.push(...runs.filter((run) => run.flaky !== undefined));
    landing.push(...stack.slice(0, red === undefined ? at + 1 : at));
    if (red !== undefined) {
      const own = landing.length === 0 ? await testTarget(bench, tip, red, flaky) : undefined;
      if (own !== undefined) return { kind: "red_target", run: own };
      culprits.push({ cause: "red", task: point.task, run: red });
    }
    // What conflicted gets another chance, since it may have conflicted with the culprit.
    const settled = [...landing, ...culprits].map(({ task }) => task);
    waiting = waiting.filter(({ task }) => !settled.includes(task));
  }
}

async function stackAll(
  bench: Bench,
  base: Point,
  changes: QueuedChange[],
): Promise<{ stack: Stacked[]; conflicts: Bounce[] }> {
  const stack: Stacked[] = [];
  const conflicts: Bounce[] = [];
  for (const change of changes) {
    const stacked = await bench.stack(change, stack.at(-1) ?? base);
    if ("commit" in stacked) stack.push(stacked);
    else conflicts.push({ cause: "conflict", task: change.task, paths: stacked.conflicts });
  }
  return { stack, conflicts };
}

/** A red point of the stack, with a green one or the stack's base just below it. */
async function findFirstRed(
  bench: Bench,
  stack: Stacked[],
): Promise<{ at: number; point: Stacked; red: CommandRun } | undefined> {
  let found: { at: number; point: Stacked; red: CommandRun } | undefined;
  let green = stack.findLastIndex(({ tree }) => bench.passed.has(tree));
  for (let at = stack.length - 1; at > green; at = Math.floor((green + (found?.at ?? 0)) / 2)) {
    const point = stack[at];
    if (point === undefined) break;
    const red = firstRed(remember(bench, point, await bench.test(point)));
    if (red === undefined) green = at;
    else found = { at, point, red };
  }
  return found;
}

/** Setup can break with no change, as when a registry is down, so then nothing is assumed. */
async function testTarget(
  bench: Bench,
  tip: Point,
  red: CommandRun,
  flaky: CommandRun[],
): Promise<CommandRun | undefined> {
  if ((bench.isTipGreen || bench.passed.has(tip.tree)) && red.name !== "setup") return undefined;
  const runs = await orOnceMore(await bench.test(tip), () => bench.test(tip));
  flaky.push(...runs.filter((run) => run.flaky !== undefined));
  return firstRed(remember(bench, tip, runs));
}

function remember({ passed }: Bench, { tree }: Point, runs: CommandRun[]): CommandRun[] {
  if (firstRed(runs) === undefined) passed.set(tree, { runs });
  return runs;
}
