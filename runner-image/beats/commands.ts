import { type CommandRun, describeExit, isGreen } from "../../shared/protocol/runner.ts";
import type { StepOptions } from "../sandbox/sandbox.ts";
import type { BeatContext } from "./context.ts";

export async function runCommand(
  { assignment, sandbox, log }: BeatContext,
  name: string,
  command: string,
  options: Partial<StepOptions> = {},
): Promise<CommandRun> {
  log.note(`${name}: ${command}`);
  const timeoutSeconds = assignment.commandTimeoutSeconds;
  const result = await sandbox.run(["sh", "-c", command], { timeoutSeconds, ...options });
  log.note(`${name} ${describeExit(result)}`);
  return { name, command, ...result };
}

/** Adds the test run, unless setup was red or there are no tests. */
export async function thenTest(context: BeatContext, setup: CommandRun[]): Promise<CommandRun[]> {
  const { test } = context.assignment.commands;
  if (test === undefined || !setup.every(isGreen)) return setup;
  return [...setup, await runCommand(context, "test", test)];
}
