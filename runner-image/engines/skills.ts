import { copyFile, mkdir, readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Skill } from "../../shared/protocol/brief.ts";
import { groupBy } from "../../shared/protocol/group-by.ts";
import type { BeatContext } from "../beats/context.ts";
import { exportFiles } from "../git/export.ts";
import { linkedFiles } from "../git/linked-files.ts";
import type { Mirror } from "../git/mirror.ts";
import { foldersAbove } from "../git/tree.ts";
import { removeFolder } from "../process/remove.ts";
import { parseSkillFile } from "./skill-file.ts";

/** The folders that hold a `skills` folder, at the root or in any project below it. */
const CLIENTS = [".agents", ".claude", ".codex", ".cursor", ".github"];
const HOME = new RegExp(`^((?:.*?/)??)(\\${CLIENTS.join("|\\")})(?:$|/skills(?:/|$))`);
const NOT_OURS = /(^|\/)(node_modules|vendor|third[_-]party|testdata|_*fixtures?_*)\//;
/** The reference implementation of the format takes both. */
const SKILL_FILES = ["SKILL.md", "skill.md"];
const MAX_FILES = 10_000;

interface SkillFile {
  name: string;
  source: string;
  /** The `skills` folder that it is in. */
  home: string;
  /** The project that it belongs to, with its slash. Empty at the root. */
  scope: string;
}

/**
 * Copies the base commit's skills to where the agent can read them, and lists them. The checkout's
 * own would not do, since a change could then instruct its own judge.
 */
export async function provideSkills(context: BeatContext): Promise<Skill[]> {
  const { mirror, assignment, sandbox, log } = context;
  const files = await findSkillFiles(mirror, assignment.trustedBase);
  if (files.length === 0) return [];
  if (files.length === MAX_FILES) log.note(`only the first ${MAX_FILES} files of skills are read`);
  const folder = join(sandbox.volume.paths.tmp, "skills");
  await copyOut(mirror, assignment.trustedBase, files, folder);

  const skills = new Map<string, Skill & { source: string }>();
  for (const { name: file, source, scope } of outermost(files)) {
    const path = join(folder, file);
    const read = parseSkillFile(await readFile(path), basename(dirname(file)));
    if ("problem" in read) {
      log.note(`the skill ${file} is left out: ${read.problem}`);
      continue;
    }
    const first = skills.get(scope + read.name);
    if (first === undefined)
      skills.set(scope + read.name, { ...read, path, source, ...(scope && { folder: scope }) });
    else if (first.source !== source)
      log.note(`the skill ${file} is left out: ${first.source} has the same name`);
  }
  await sandbox.volume.handOver();
  return [...skills.values()].map(({ source: _, ...skill }) => skill);
}

/** Those of the root come first. */
async function findSkillFiles(mirror: Mirror, commit: string): Promise<SkillFile[]> {
  const entries = await mirror.entries(commit);
  const homes = new Map<string, string>();
  for (const { path } of entries) {
    const [, scope = "", client] = HOME.exec(path) ?? [];
    if (client && !NOT_OURS.test(scope)) homes.set(`${scope}${client}/skills`, scope);
  }
  const files: SkillFile[] = [];
  for (const [home, scope] of [...homes].sort(([, a], [, b]) => a.length - b.length)) {
    for await (const file of linkedFiles(mirror, entries, home)) {
      // Git would refuse to check such a name out, and a tree can still be made to hold one.
      if (file.name.split("/").includes("..")) continue;
      if (files.push({ ...file, home, scope }) === MAX_FILES) return files;
    }
  }
  return files;
}

/** A `SKILL.md` inside another skill is one of that skill's files, such as a template. */
function outermost(files: SkillFile[]): SkillFile[] {
  const all = files.filter(({ name }) => SKILL_FILES.includes(basename(name)));
  // One that lies loose in `skills` must not hide all the others.
  const folders = new Set(all.map(({ name }) => dirname(name)));
  for (const { home } of all) folders.delete(home);
  return all.filter(({ name }) => !foldersAbove(dirname(name)).some((one) => folders.has(one)));
}

/** The copy has no links, so nothing in it leads back to the checkout. */
async function copyOut(
  mirror: Mirror,
  commit: string,
  files: SkillFile[],
  folder: string,
): Promise<void> {
  await removeFolder(folder);
  const bySource = groupBy(files, ({ source }) => source);
  await exportFiles(mirror, commit, [...bySource.keys()], async (source, file) => {
    for (const { name } of bySource.get(source) ?? []) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await copyFile(file, join(folder, name));
    }
  });
}
