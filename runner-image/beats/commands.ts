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

/** Adds the test run and the task's own commands, up to the first that is red. */
export async function thenTest(context: BeatContext, setup: CommandRun[]): Promise<CommandRun[]> {
  const { commands, required } = context.assignment;
  const steps = [["test", commands.test], ...required.map((command) => ["command", command])];
  const runs = [...setup];
  for (const [name = "", command] of steps) {
    if (command !== undefined && runs.every(isGreen))
      runs.push(await runCommand(context, name, command));
  }
  return runs;
}
