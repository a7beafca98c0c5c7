import type { BriefFacts } from "../../shared/protocol/brief.ts";
import type { PlanResult } from "../../shared/protocol/results.ts";
import { timeLimitOf } from "../../shared/protocol/runner.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { runCommand } from "../beats/commands.ts";
import type { BeatContext } from "../beats/context.ts";
import { type Breakage, findBreakage, UNPARSED } from "./broken-checks.ts";

/** A check may hang on the base, if that is the bug. One that is broken says so at once. */
const MAX_CHECK_SECONDS = 60;
const MAX_TOTAL_MS = 600_000;

export interface BrokenCheck extends Breakage {
  /** Its scenario's, from 1. */
  number: number;
  output: string;
}

/** Runs each of a plan's checks on the fresh files that `reset` gives. */
export async function tryChecks(
  context: BeatContext,
  plan: PlanResult,
  { facts, reset, isSetUp }: { facts: BriefFacts; reset(): Promise<unknown>; isSetUp: boolean },
): Promise<BrokenCheck[]> {
  const { assignment, log } = context;
  const asked = isSetUp ? toldToEngineers(facts, plan) : undefined;
  const deadline = performance.now() + MAX_TOTAL_MS;
  const broken: BrokenCheck[] = [];
  for (const [at, { check }] of plan.scenarios.entries()) {
    if (check === undefined) continue;
    if (performance.now() > deadline) {
      log.note(`there is no time to try the checks from scenario ${at + 1} on`);
      break;
    }
    await reset();
    const run = await runCommand(context, `check ${at + 1}, on the base`, check, {
      script: parsedFirst(check),
      timeoutSeconds: Math.min(MAX_CHECK_SECONDS, timeLimitOf(assignment, check)),
    });
    const breakage = findBreakage(run, asked);
    if (breakage === undefined) continue;
    log.note(`check ${at + 1} ${breakage.reason}`);
    broken.push({ ...breakage, number: at + 1, output: run.output });
  }
  return broken;
}

/** On the base a check may stop before the line that `sh` would choke on. */
function parsedFirst(check: string): string {
  const refuse = `{ echo ${shellQuote(UNPARSED)}; exit 2; }`;
  return `set -- ${shellQuote(check)}; sh -n -c "$1" || ${refuse}; exec sh -c "$1"`;
}

function toldToEngineers({ goal }: BriefFacts, { tasks }: PlanResult): string {
  const texts = tasks.flatMap(({ intent, criteria, paths = [] }) => [
    intent,
    ...criteria,
    ...paths,
  ]);
  return [goal.intent, ...texts].join("\n");
}
