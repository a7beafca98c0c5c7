import type { CiCommand, CiJob } from "../ci/job.ts";
import { isLiteral, quote } from "../shell.ts";
import type { Tree } from "../tree.ts";

/** How to set up and test the project at a tree's root. */
export interface Project {
  setup?: string;
  test?: string;
  /** Only those that the repository asks for, and whose tools setup installs. */
  checks?: string[];
  /** The job that runs these tests in CI. */
  job?: CiJob;
  /** What a person should know of these commands. */
  notes?: string[];
}

export interface Ecosystem {
  /** Ecosystems of one family are other ways to build the same code, so only one is used. */
  family: string;
  /** The name of a file that marks a project's folder. */
  marker: RegExp;
  detect(tree: Tree, jobs: CiJob[]): Promise<Project | undefined>;
}

/** Folders whose projects are not the repository's own, or are not what its tests are for. */
export const ASIDE =
  /(^|\/)([._][^/]*|node_modules|vendor(ed)?|third[_-]?party|external|deps|subprojects|contrib|(example|sample|demo|template|fixture|doc|tool|script|test)s?|testdata|bench\w*|e2e|fuzz\w*|playground|(web)?site)(\/|$)/i;

export const FIXES_OR_WATCHES =
  /(^|\s)(--(fix|write|apply|watch)[\w-]*(?![\w-]|=false)|-w\b)|\bnodemon\b/;

/** What no detected command may lead to: it sends something out, or needs what a sandbox lacks. */
export const BEYOND_SANDBOX =
  /(^|[\s;&|(])(sudo|docker(-compose)?|podman|kubectl|terraform|ssh|scp|aws|gcloud|gh|git push|twine|semantic-release|codecov|coveralls|deploy|publish|playwright test|cypress run)(?=\s|$)/m;

export interface Sighting extends CiCommand {
  job: CiJob;
}

/** What CI runs in the project's own folder, from the likeliest job on. */
export function sightings(jobs: CiJob[], pattern: RegExp): Sighting[] {
  return jobs.flatMap((job) =>
    job.commands
      .filter(({ folder, words }) => folder === "." && pattern.test(words.join(" ")))
      .map((command) => ({ ...command, job })),
  );
}

/** Another job may have a machine or servers of its own, so its tests are not taken over. */
export function noteOnOthers(commands: string[]): string[] {
  const named = [...new Set(commands)].slice(0, 5).map((command) => `\`${command}\``);
  if (named.length === 0) return [];
  return [
    `Other jobs of CI run ${named.join(", ")}. To run that too, add it to \`checkCommands\`.`,
  ];
}

/** Variables that tests are written for, and that name nothing outside the checkout. */
const TEST_VARIABLES = ["TZ", "NODE_ENV", "NODE_OPTIONS", "PYTHONPATH", "DJANGO_SETTINGS_MODULE"];

export function withVariables(env: Record<string, string> | undefined, command: string): string {
  const set = TEST_VARIABLES.flatMap((name) => {
    const value = env?.[name];
    return value && isLiteral(value) ? `${name}=${quote(value)}` : [];
  });
  return [...set, command].join(" ");
}
