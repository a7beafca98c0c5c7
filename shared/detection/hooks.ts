import { basename } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../protocol/validation.ts";
import { ASIDE } from "./ecosystems/ecosystem.ts";
import {
  listAt,
  readJson,
  readToml,
  readYaml,
  type Table,
  textAt,
  textsAt,
  valueAt,
} from "./formats.ts";
import { quote } from "./shell.ts";
import { asPlainText, has, type Tree } from "./tree.ts";

const HOOK_NAMES = ["pre-commit", "commit-msg"] as const;
type HookName = (typeof HOOK_NAMES)[number];

export interface Hook {
  name: HookName;
  /** The program that installs it for people. */
  manager: string;
  /** A shell command. The path of the message is in `$1`. */
  command: string;
  /** A shell command that makes what the manager's own install would have made. */
  prepare?: string;
  /** The committed files that say what it does. */
  files: string[];
}

type Manager = (tree: Tree, name: HookName) => Promise<Omit<Hook, "name"> | undefined>;

const MANAGERS: Manager[] = [husky, inManifest, lefthook, preCommit, plainScript, commitlint];

const COMMITLINT = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;
const LINT_STAGED = /^(\.lintstagedrc(\.\w+)?|lint-staged\.config\.\w+)$/;
const LEFTHOOK = /^\.?lefthook(-local)?\.(ya?ml|json|toml)$/;
const PRE_COMMIT = ".pre-commit-config.yaml";
const MANIFEST_KEYS = ["husky", "simple-git-hooks", "lint-staged", "commitlint"];

/** Git runs one program for each hook, so the first manager that has one is taken. */
export async function detectHooks(committed: Tree): Promise<Hook[]> {
  const tree = asPlainText(committed);
  const hooks = HOOK_NAMES.map(async (name) => {
    const found = await Promise.all(MANAGERS.map((manager) => manager(tree, name)));
    const hook = found.find(Boolean);
    const settings = tree.paths.filter((path) =>
      [COMMITLINT, LINT_STAGED].some((one) => one.test(path)),
    );
    return hook ? [{ ...hook, name, files: [...new Set([...hook.files, ...settings])] }] : [];
  });
  return (await Promise.all(hooks)).flat();
}

export async function hookManagers(tree: Tree): Promise<string[]> {
  return [...new Set((await detectHooks(tree)).map(({ manager }) => manager))];
}

/** Whether an edit to a file can change what a hook accepts, or put another in its place. */
export function editsHooks(path: string, before = "", after = ""): boolean {
  const name = basename(path);
  if (name === "package.json") {
    const [old, now] = [before, after].map(parseJson);
    return MANIFEST_KEYS.some((key) => !isDeepStrictEqual(valueAt(old, key), valueAt(now, key)));
  }
  const isScript = /(^|\/)(\.husky|\.?githooks|\.lefthook)\//.test(path);
  return (
    isScript ||
    name === PRE_COMMIT ||
    [COMMITLINT, LINT_STAGED, LEFTHOOK].some((one) => one.test(name))
  );
}

const argumentOf = (name: HookName): string => (name === "commit-msg" ? ' "$1"' : "");

/** A project in a subfolder keeps `.husky` there. Its hooks still start at the root. */
async function husky(tree: Tree, name: HookName): ReturnType<Manager> {
  const below = tree.paths.flatMap((path) => /^([^/]+\/)\.husky\//.exec(path)?.[1] ?? []);
  const folder = ["", ...below.filter((one) => !ASIDE.test(one))]
    .map((one) => `${one}.husky`)
    .find((one) => has(tree, `${one}/${name}`));
  if (folder === undefined) return undefined;
  const path = `${folder}/${name}`;
  // Before Husky 9 a hook loads this file, which an install writes, and not always in CI.
  const own = quote(`./${folder}/_`);
  const prepare = (await tree.read(path)).includes("_/husky.sh")
    ? `mkdir -p ${own} && echo '*' > ${own}/.gitignore && : > ${own}/husky.sh`
    : undefined;
  const command = `sh -e ${quote(path.replace(/^-/, "./-"))}${argumentOf(name)}`;
  return { manager: "husky", command, prepare, files: [path] };
}

/** The hook's text is itself the command, so no edit of the manifest can change it. */
async function inManifest(tree: Tree, name: HookName): ReturnType<Manager> {
  const manifest = await readJson(tree, "package.json");
  const simple = textAt(manifest, "simple-git-hooks", name);
  if (simple !== "") return { manager: "simple-git-hooks", command: simple, files: [] };
  const old = textAt(manifest, "husky", "hooks", name);
  if (old === "") return undefined;
  return { manager: "husky", command: `export HUSKY_GIT_PARAMS="$1" && ${old}`, files: [] };
}

async function lefthook(tree: Tree, name: HookName): ReturnType<Manager> {
  const path = tree.paths.find((one) => /^(\.|\.config\/)?lefthook\.(ya?ml|json|toml)$/.test(one));
  if (path === undefined) return undefined;
  const settings = await (path.endsWith(".toml") ? readToml : readYaml)(tree, path);
  if (!(name in settings)) return undefined;
  return { manager: "lefthook", command: `lefthook run ${name}${argumentOf(name)}`, files: [path] };
}

async function preCommit(tree: Tree, name: HookName): ReturnType<Manager> {
  if (!has(tree, PRE_COMMIT)) return undefined;
  const settings = await readYaml(tree, PRE_COMMIT);
  if (name === "commit-msg" && !stagesOf(settings).includes(name)) return undefined;
  const stage = name === "commit-msg" ? ' --hook-stage commit-msg --commit-msg-filename "$1"' : "";
  return { manager: "pre-commit", command: `pre-commit run${stage}`, files: [PRE_COMMIT] };
}

function stagesOf(settings: Table): string[] {
  const hooks = listAt(settings, "repos").flatMap((repo) => listAt(repo, "hooks"));
  const own = hooks.flatMap((hook) => textsAt(hook, "stages"));
  return [...own, ...textsAt(settings, "default_install_hook_types")];
}

/** For `core.hooksPath`. */
async function plainScript(tree: Tree, name: HookName): ReturnType<Manager> {
  const path = [".githooks", "githooks"]
    .map((folder) => `${folder}/${name}`)
    .find((one) => has(tree, one));
  return path === undefined
    ? undefined
    : { manager: "git", command: path + argumentOf(name), files: [path] };
}

/** With no hook that calls it, CI does. */
async function commitlint(tree: Tree, name: HookName): ReturnType<Manager> {
  const manifest = await readJson(tree, "package.json");
  const isSet = "commitlint" in manifest || tree.paths.some((path) => COMMITLINT.test(path));
  const isInstalled = ["@commitlint/cli", "commitlint"].some((one) =>
    valueAt(manifest, "devDependencies", one),
  );
  if (name !== "commit-msg" || !isSet || !isInstalled) return undefined;
  return { manager: "commitlint", command: 'commitlint --edit "$1"', files: [] };
}
