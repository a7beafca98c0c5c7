import type { Mirror } from "../git/mirror.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const MAX_BYTES = 64_000;
const MAX_NESTED = 100;

type InstructionFile = { name: string; text?: string };

/** The files at the root of a commit. One is often a link to the other. */
export async function readInstructionFiles(
  mirror: Mirror,
  commit: string,
): Promise<InstructionFile[]> {
  const { paths } = await mirror.tree(commit);
  const read = async (name: string): Promise<string | undefined> =>
    paths.includes(name) ? await mirror.readFile(commit, name, MAX_BYTES) : undefined;
  return await Promise.all(
    INSTRUCTION_FILES.map(async (name) => ({ name, text: await read(name) })),
  );
}

/** The paths of the instruction files in subfolders, which apply only to work there. */
export async function listNestedInstructions(mirror: Mirror, commit: string): Promise<string[]> {
  const { paths } = await mirror.tree(commit);
  const isNested = (path: string): boolean =>
    INSTRUCTION_FILES.some((name) => path.endsWith(`/${name}`));
  return paths.filter(isNested).slice(0, MAX_NESTED);
}
