import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { CONFIG_FILE } from "../shared/kernel/portability/blueprint.ts";
import { FileProblem, MarkdownFile } from "../shared/protocol/front-matter.ts";
import type { Role } from "../shared/protocol/role.ts";
import { readRole } from "../shared/protocol/role-file.ts";
import { describeError, errorCode } from "../shared/protocol/text.ts";
import { readTextFile } from "./decode.ts";
import { UsageError } from "./errors.ts";

const FOLDERS = ["employees", "roles", "routines", "budgets"];
const EXPORTED_PATH = new RegExp(`^((${FOLDERS.join("|")})/)?[\\w-]+\\.md$`);

/** Markdown, by its path within the folder. */
type Files = Record<string, string>;

export async function readRoleFile(path: string, name = path): Promise<Role> {
  const text = await readTextFile(path, name);
  try {
    return readRole(new MarkdownFile(name, text));
  } catch (error) {
    throw error instanceof FileProblem ? new UsageError(error.message) : error;
  }
}

export async function readOrgFolder(folder: string): Promise<Files> {
  const paths = await listOrgFiles(folder);
  if (paths.length === 0) {
    throw new UsageError(
      `${folder} has no ${CONFIG_FILE}, and no Markdown in ${FOLDERS.join(", ")}. \`downbeat export\` writes such a folder.`,
    );
  }
  await refuseMisspelt(folder);
  const files: Files = {};
  for (const path of paths) files[path] = await readTextFile(join(folder, path), path);
  return files;
}

/**
 * Over an earlier export, it also removes the files of what the org no longer has, so that an
 * import does not bring them back. Returns those.
 */
export async function writeOrgFolder(folder: string, files: Files): Promise<string[]> {
  const stray = Object.keys(files).find((path) => !EXPORTED_PATH.test(path));
  if (stray !== undefined) throw new Error(`The org sent a file that no export has: ${stray}`);
  const earlier = await listOrgFiles(folder);
  if (earlier.length > 0 && !earlier.includes(CONFIG_FILE)) {
    throw new UsageError(
      `${folder} holds ${earlier[0]}, but is not an earlier export. Choose another folder.`,
    );
  }
  const stale = earlier.filter((path) => !Object.hasOwn(files, path));
  // First, since on some disks `Dev.md` and `dev.md` are one file.
  for (const path of stale) await rm(join(folder, path));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return stale;
}

/** A README, and what editors and file managers leave behind, are no part of the org. */
async function listOrgFiles(folder: string): Promise<string[]> {
  const paths: string[] = (await namesIn(folder)).filter((name) => name === CONFIG_FILE);
  for (const inner of FOLDERS) {
    const names = await namesIn(join(folder, inner));
    const isPart = (name: string): boolean =>
      /^[^.#~].*\.(md|markdown)$/i.test(name) && name !== "README.md";
    paths.push(...names.filter(isPart).map((name) => `${inner}/${name}`));
  }
  return paths.sort();
}

/** Other folders may be the team's own, but one that is a slip would be passed over unseen. */
async function refuseMisspelt(folder: string): Promise<void> {
  for (const name of await namesIn(folder)) {
    const meant = closest(name.toLowerCase(), FOLDERS);
    if (name !== meant && distance(name.toLowerCase(), meant) <= 1) {
      throw new UsageError(`${join(folder, name)} would not be read. Rename it to ${meant}.`);
    }
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return [];
    throw new UsageError(`Cannot read the folder ${folder}: ${describeError(error)}`);
  });
}
