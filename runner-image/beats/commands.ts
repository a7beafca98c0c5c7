import { timeLimitOf } from "../../shared/protocol/runner.ts";
import { type CommandRun, describeExit } from "../../shared/protocol/suite.ts";
import type { StepOptions } from "../sandbox/sandbox.ts";
import type { BeatContext } from "./context.ts";

export async function runCommand(
  { assignment, sandbox, log }: BeatContext,
  name: string,
  command: string,
  options: Partial<StepOptions> = {},
): Promise<CommandRun> {
  log.note(`${name}: ${command}`);
  const timeoutSeconds = timeLimitOf(assignment, command);
  const result = await sandbox.run(["sh", "-c", command], { timeoutSeconds, ...options });
  log.note(`${name} ${describeExit(result)}`);
  return { name, command, ...result };
}
