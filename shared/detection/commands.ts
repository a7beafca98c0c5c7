import { basename, dirname, relative } from "node:path/posix";
import { type Commands, MAX_CHECKS } from "../protocol/suite.ts";
import type { CiJob } from "./ci/job.ts";
import { jobsIn, readCi } from "./ci/read.ts";
import { cargo } from "./ecosystems/cargo.ts";
import { ASIDE, type Ecosystem, type Project } from "./ecosystems/ecosystem.ts";
import { go } from "./ecosystems/go.ts";
import { gradle, maven } from "./ecosystems/jvm.ts";
import { make } from "./ecosystems/make.ts";
import { autotools, cmake, meson } from "./ecosystems/native.ts";
import { node } from "./ecosystems/node/node.ts";
import { python } from "./ecosystems/python/python.ts";
import { inTurn, quote } from "./shell.ts";
import { asPlainText, subtree, type Tree } from "./tree.ts";

const ECOSYSTEMS: Ecosystem[] = [node, python, go, cargo, maven, gradle, cmake, meson, autotools];
const MAX_DEPTH = 3;
const MAX_FOLDERS = 20;
const MAX_COMMAND_CHARACTERS = 8000;

export interface Detection {
  commands: Commands;
  /** What a person should know of the commands. */
  notes: string[];
}

interface Found extends Project {
  folder: string;
  family: string;
}

export async function detectCommands(tree: Tree): Promise<Commands> {
  return (await detectProjects(tree)).commands;
}

export async function detectProjects(committed: Tree): Promise<Detection> {
  const tree = asPlainText(committed);
  const jobs = await readCi(tree);
  const atRoot = await projectsIn(tree, jobs, ".");
  const below = await projectsBelow(tree, jobs, atRoot.filter(isTested));
  const projects = atRoot.some(isTested)
    ? [...atRoot, ...below]
    : below.length > 0
      ? below
      : atRoot;
  const checks = projects
    .flatMap(({ folder, checks = [] }) => checks.map((command) => inFolders([{ folder, command }])))
    .filter((command) => command !== undefined)
    .slice(0, MAX_CHECKS);
  return {
    commands: {
      setup: inFolders(projects.map(({ folder, setup }) => ({ folder, command: setup }))),
      test: inFolders(projects.map(({ folder, test }) => ({ folder, command: test }))),
      ...(checks.length > 0 && { checks }),
    },
    notes: [...new Set([...atRoot, ...below].flatMap(notesOn))],
  };
}

/**
 * Each project in a folder that CI tests, or else the first that has tests. A Makefile comes last,
 * and its tests get the setup of the toolchain beside it.
 */
async function projectsIn(root: Tree, all: CiJob[], folder: string): Promise<Found[]> {
  const [tree, jobs] = [subtree(root, folder), jobsIn(all, folder)];
  const found: Found[] = [];
  for (const { family, detect } of ECOSYSTEMS) {
    const project = await detect(tree, jobs);
    if (project !== undefined) found.push({ ...project, folder, family });
  }
  const tested = found.filter(isTested);
  const inCi = tested.filter(({ job }) => job !== undefined);
  const chosen = (inCi.length > 0 ? inCi : tested.slice(0, 1)).filter(
    (one, at, list) => list.findIndex(({ family }) => family === one.family) === at,
  );
  const made = await make.detect(tree, jobs);
  const { setup, checks, family = "c" } = found.find((one) => one.setup) ?? found[0] ?? {};
  const byMake = { setup, checks, test: made?.test, job: made?.job, folder, family };
  const [first = byMake, ...others] = chosen;
  return [
    {
      ...first,
      // Only that toolchain's tools are installed. A Makefile's `lint` mostly runs the same ones.
      checks: first.checks?.length ? first.checks : made?.checks,
      // Those of a project that was passed over say why.
      notes: found.flatMap(({ notes = [] }) => notes),
    },
    ...others,
  ];
}

/**
 * The tested projects in subfolders. Beside one at the root, only those count that CI tests, and
 * that the root's own tool would not have reached.
 */
async function projectsBelow(tree: Tree, jobs: CiJob[], atRoot: Found[]): Promise<Found[]> {
  const inCi = new Set(jobs.flatMap(({ commands }) => commands.map(({ folder }) => folder)));
  const marked = tree.paths
    .filter((path) => [...ECOSYSTEMS, make].some(({ marker }) => marker.test(basename(path))))
    .map(dirname)
    .filter((folder) => !ASIDE.test(folder) && depthOf(folder) <= MAX_DEPTH)
    .filter((folder) => atRoot.length === 0 || inCi.has(folder))
    .sort((a, b) => depthOf(a) - depthOf(b));
  const found: Found[] = [];
  for (const folder of [...new Set(marked)].slice(0, MAX_FOLDERS)) {
    if (found.some((outer) => folder.startsWith(`${outer.folder}/`))) continue;
    found.push(...(await projectsIn(tree, jobs, folder)).filter(isTested));
  }
  if (atRoot.length === 0) return found;
  return found.filter(({ job, family }) => job && !atRoot.some((one) => one.family === family));
}

function isTested({ test }: Project): boolean {
  return test !== undefined;
}

function depthOf(folder: string): number {
  return folder.split("/").length;
}

/** Runs each in its folder. Part of a suite would pass for all of it, so a line is never cut. */
function inFolders(parts: { folder: string; command?: string }[]): string | undefined {
  const given = parts.filter(({ command }) => command !== undefined);
  const commands = given.flatMap(({ folder, command }, at) => {
    const path = relative(`/${given[at - 1]?.folder ?? ""}`, `/${folder}`);
    return [path !== "" && `cd ${quote(path.replace(/^-/, "./-"))}`, command];
  });
  const line = inTurn(...commands);
  return line !== "" && line.length <= MAX_COMMAND_CHARACTERS ? line : undefined;
}

function notesOn({ folder, job, test, notes = [] }: Found): string[] {
  const services =
    test && job?.services.length
      ? [`CI starts ${job.services.join(", ")} for the tests. If they need that, set \`services\`.`]
      : [];
  return [...notes.map((note) => (folder === "." ? note : `In ${folder}: ${note}`)), ...services];
}
