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
import { asPlainText, has, type Tree } from "./tree.ts";

export const HOOK_NAMES = ["pre-commit", "commit-msg"] as const;
type HookName = (typeof HOOK_NAMES)[number];

export interface Hook {
  name: HookName;
  /** The program that installs it for people. */
  manager: string;
  /** A shell command. The path of the message is in `$1`. */
  command: string;
  /** The committed files that say what it does. */
  files: string[];
}

type Manager = (tree: Tree, name: HookName) => Promise<Omit<Hook, "name"> | undefined>;

const MANAGERS: Manager[] = [husky, inManifest, lefthook, preCommit, plainScript, commitlint];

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

const COMMITLINT = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;
const LINT_STAGED = /^(\.lintstagedrc(\.\w+)?|lint-staged\.config\.\w+)$/;

const argumentOf = (name: HookName): string => (name === "commit-msg" ? ' "$1"' : "");

async function husky(tree: Tree, name: HookName): ReturnType<Manager> {
  const path = `.husky/${name}`;
  if (!has(tree, path)) return undefined;
  // Before Husky 9 a hook loads this file, which an install writes, and not always in CI.
  const stub = (await tree.read(path)).includes("_/husky.sh")
    ? "mkdir -p .husky/_ && echo '*' > .husky/_/.gitignore && : > .husky/_/husky.sh && "
    : "";
  return { manager: "husky", command: `${stub}sh -e ${path}${argumentOf(name)}`, files: [path] };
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
  const path = ".pre-commit-config.yaml";
  if (!has(tree, path)) return undefined;
  if (name === "pre-commit")
    return { manager: "pre-commit", command: "pre-commit run", files: [path] };
  if (!stagesOf(await readYaml(tree, path)).includes(name)) return undefined;
  const command = 'pre-commit run --hook-stage commit-msg --commit-msg-filename "$1"';
  return { manager: "pre-commit", command, files: [path] };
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
