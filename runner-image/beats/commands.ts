import { type Job, timeLimitOf } from "../../shared/protocol/runner.ts";
import { type CommandRun, describeExit, isGreen } from "../../shared/protocol/suite.ts";
import { clipMiddle } from "../../shared/protocol/text.ts";
import { BoundedText } from "../process/bounded-text.ts";
import { excerptOf } from "../reports/excerpt.ts";
import type { StepOptions } from "../sandbox/sandbox.ts";
import type { BeatContext } from "./context.ts";

const SEARCHED_CHARACTERS = 10_000_000;
const KEPT_CHARACTERS = 700_000;

interface CommandOptions extends Partial<StepOptions> {
  /** Runs in the command's place, to prepare for it and then call it. */
  script?: string;
}

export async function runCommand(
  { assignment, sandbox, log }: BeatContext,
  name: string,
  command: string,
  { script = command, ...options }: CommandOptions = {},
): Promise<CommandRun> {
  log.note(`${name}: ${command}`);
  const timeoutSeconds = timeLimitOf(assignment, command);
  const result = await sandbox.run(["sh", "-c", script], { timeoutSeconds, ...options });
  log.note(`${name} ${describeExit(result)}`);
  return { name, command, ...result, output: lastStates(result.output) };
}

/** Runs setup or a step of the suite, whose failure an agent may be asked to mend. */
export async function runForRepair(
  context: BeatContext,
  name: string,
  command: string,
  { hasFailed, ...options }: CommandOptions & { hasFailed?(): boolean } = {},
): Promise<CommandRun> {
  const printed = new BoundedText(SEARCHED_CHARACTERS);
  const onOutput = (text: string): void => {
    printed.add(text);
    options.onOutput?.(text);
  };
  const run = await runCommand(context, name, command, { ...options, onOutput });
  if (isGreen(run) && !hasFailed?.()) return run;

  const whole = lastStates(printed.toString());
  const output = excerptOf(whole);
  const room = roomForWhole(context.assignment.job);
  if (output === whole || room === 0) return { ...run, output };
  return { ...run, output, whole: clipMiddle(whole, room) };
}

/** A progress bar writes each state of a line over the last. */
function lastStates(output: string): string {
  const lines = output.split(/\r*\n/);
  return lines.map((line) => line.slice(line.trimEnd().lastIndexOf("\r") + 1)).join("\n");
}

/** One report must hold the output of every change that a batch sends back. */
function roomForWhole(job: Job): number {
  if (job.kind === "baseline") return 0;
  const runs = job.kind === "land" ? Math.max(1, job.changes.length) : 1;
  return Math.floor(KEPT_CHARACTERS / runs);
}
