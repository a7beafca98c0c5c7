import { FileProblem, YamlFile } from "../protocol/front-matter.ts";
import { CommittedSettings } from "../protocol/suite.ts";
import { closedObject } from "../protocol/validation.ts";
import { has, type Tree } from "./tree.ts";

export const COMMITTED_FILES = [".downbeat.yml", ".downbeat.yaml"];
/** Each goal's row keeps a copy. */
const MAX_CHARACTERS = 10_000;
/** `set -e` passes over a failure before an `&&`. One in `[ -e a ] && b` is meant to be passed over. */
const CHAIN =
  /^(?![ \t]*(?:\[|#|(?:test|if|elif|while|until)\s))(?!.*(?:[\\&|({]|;;|\bthen|\bdo)[ \t]*$).*&&.*(?=\n)/gm;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*/g;

/** The settings in a repository's own file, if it has one. Throws a `FileProblem`. */
export async function readCommitted(tree: Tree): Promise<CommittedSettings | undefined> {
  const [path, other] = COMMITTED_FILES.filter((name) => has(tree, name));
  if (path === undefined) return undefined;
  if (other !== undefined) throw new FileProblem(other, 1, `there is a ${path} too. Keep one`);
  const text = await tree.read(path);
  if (text.length > MAX_CHARACTERS)
    throw new FileProblem(path, 1, "it is over 10,000 characters. Put long commands in a script");
  const file = new YamlFile(path, text);
  const settings = file.read(closedObject(CommittedSettings.shape), file.fields);
  const entries = Object.entries(settings).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.map(failingEarly) : failingEarly(value),
  ]);
  return file.read(CommittedSettings, Object.fromEntries(entries));
}

/** Any line of a block fails it. The shell by itself would heed only the last. */
function failingEarly<Value>(value: Value): Value | string {
  if (typeof value !== "string" || !value.includes("\n")) return value;
  const lines = value.split("\n");
  const isText =
    value.includes("<<") || lines.some((line) => /["']/.test(line.replace(QUOTED, "")));
  const checked = isText ? value : value.replace(CHAIN, "$&\n[ $? = 0 ]");
  return `set -e\n${checked}`;
}
