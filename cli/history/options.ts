import { type Command, Option } from "commander";
import { wholeNumber } from "../arguments.ts";
import { UsageError } from "../errors.ts";
import type { SandboxFlags } from "../local/sandbox-chooser.ts";
import { withSandboxOptions } from "../readiness.ts";

/** The most commits that one command replays. */
const MAX_HISTORY = 200;

export interface HistoryOptions extends SandboxFlags {
  history: number;
  keep?: boolean;
}

/** Adds `--history`, which cannot go with the options in `others`, and the flags that go with it. */
export function withHistoryOptions(command: Command, purpose: string, others: string[]): Command {
  const history = new Option("--history <count>", `${purpose}; up to ${MAX_HISTORY}`)
    .argParser(wholeNumber(MAX_HISTORY, 1))
    .conflicts(others);
  command.addOption(history).option("--keep", "with --history: keep its scratch org, for the logs");
  return withSandboxOptions(command).hook("preAction", () => {
    const given = command.opts();
    const stray = ["keep", "sandbox", "gvisor", "unattended"].find((name) => name in given);
    if (stray !== undefined && given.history === undefined)
      throw new UsageError(`--${stray} goes with --history.`);
  });
}
