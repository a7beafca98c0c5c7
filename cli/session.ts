import type { Environment } from "../runner-image/process/environment.ts";
import type { Output } from "./output.ts";

/** What a command gets from the process that it runs in. */
export interface Session {
  cwd: string;
  env: Environment;
  output: Output;
  /** Takes over Ctrl-C. Until this is called, Ctrl-C simply ends the process. */
  interruption(): AbortSignal;
  /** Ends the process with the command, even if a connection that was given up is still opening. */
  exitPromptly(): void;
}

/**
 * Turns a command's function into an action for the argument parser. It may return an exit code.
 */
export type Act = <Args extends unknown[]>(
  run: (session: Session, ...args: Args) => Promise<number | undefined>,
) => (...args: Args) => Promise<void>;
