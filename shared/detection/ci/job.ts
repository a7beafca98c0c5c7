import type { Words } from "../shell.ts";

/** A job that runs on Linux for every change, as a CI service's file describes it. */
export interface JobScript {
  file: string;
  name: string;
  /** The servers that CI starts beside it. */
  services: string[];
  /** It asks for a compiler that is not released, whose options may fail on any other. */
  isNightly: boolean;
  steps: { script: string; folder: string; env: Record<string, string> }[];
}

export interface CiCommand {
  /** From the root, which is ".". */
  folder: string;
  /** Without its variables. */
  words: Words;
  env: Record<string, string>;
}

export interface CiJob extends Omit<JobScript, "steps"> {
  /** Those that always run, with the commands of the scripts and make targets among them. */
  commands: CiCommand[];
  /** All that its steps say, branches too. */
  text: string;
}

/** By its name, a job or a file that is not there to test a change. */
export const NOT_FOR_TESTS =
  /deploy|publish|release|\bpages\b|\bdocs?\b|bench|fuzz|codeql|nightly|e2e|browser|downstream|miri|wasm|sanitiz/i;

export const NOT_LINUX = /windows|macos|osx|darwin/i;
