import type { CiJob } from "../../ci/job.ts";
import { BEYOND_SANDBOX, FIXES_OR_WATCHES, sightings } from "../ecosystem.ts";
import type { Package } from "./package.ts";
import { commandsFrom, reachedFrom, scriptCalledBy } from "./scripts.ts";

const USUAL = ["lint", "typecheck", "type-check", "check-types", "check:types", "types", "tsc"];
/** Of the scripts that CI runs, those that are checks. */
export const CHECK_NAME =
  /^((test|check)[:-])?(lint|types?|typecheck|format|fmt|prettier)([:-]check)?$|^check$/;
/** The programs that are not named after their package. */
const PACKAGES: Record<string, string[]> = {
  tsc: ["typescript"],
  biome: ["@biomejs/biome"],
  ng: ["@angular/cli"],
  "run-s": ["npm-run-all", "npm-run-all2"],
  "run-p": ["npm-run-all", "npm-run-all2"],
};
const ALWAYS_THERE = /^(node|npm|pnpm|yarn|bun|sh|bash|cd|echo|true|\.{0,2}\/.*)$/;
/** A formatter rewrites the files unless it is told to compare. */
const FORMATS = /^(oxfmt|dprint fmt|deno fmt)\b(?!.*--(check|list-different))/;

/** The scripts to run as checks, beside those that run as the tests. */
export function checkScripts(root: Package, tests: string[], jobs: CiJob[]): string[] {
  const { scripts } = root;
  const dependencies = [root, ...root.members].flatMap((one) => one.dependencies);
  const linesOf = (name: string): string[] =>
    commandsFrom(name, root).map((words) => words.join(" "));
  const inTests = tests.flatMap(linesOf);
  const isInstalled = ([program = ""]: string[]): boolean =>
    ALWAYS_THERE.test(program) ||
    dependencies.some((name) => name === program || [PACKAGES[program]].flat().includes(name));
  const inCi = sightings(jobs, /./)
    .flatMap(({ words }) => scriptCalledBy(words, scripts) ?? [])
    .filter((name) => CHECK_NAME.test(name));

  const usable = [...new Set([...USUAL, ...inCi])].filter((name) => {
    const lines = linesOf(name);
    if (!scripts.has(name) || lines.every((line) => inTests.includes(line))) return false;
    const isUnfit = (line: string): boolean =>
      [FIXES_OR_WATCHES, FORMATS, BEYOND_SANDBOX].some((pattern) => pattern.test(line));
    return !lines.some(isUnfit) && commandsFrom(name, root).every(isInstalled);
  });
  const isPartOfAnother = (name: string): boolean =>
    usable.some((other) => other !== name && reachedFrom(other, scripts).includes(name));
  return usable.filter((name) => !isPartOfAnother(name));
}
