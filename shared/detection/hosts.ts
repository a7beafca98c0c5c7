import { join } from "node:path/posix";
import { HostPattern, hostOf, patternFor } from "../protocol/hosts.ts";
import type { Commands } from "../protocol/suite.ts";
import { isTable, readJson, readToml, readYaml, valueAt } from "./formats.ts";
import { splitCommands } from "./shell.ts";
import { asPlainText, has, subtree, type Tree } from "./tree.ts";

export const MAX_HOSTS = 20;
const PRE_COMMIT = ".pre-commit-config.yaml";
const URLS = /https?:\/\/[^\s"',|)<`]+/g;

export type Manager =
  "npm" | "yarn" | "pip" | "uv" | "poetry" | "go" | "cargo" | "maven" | "gradle";

/** pnpm and Bun use npm's registry, and read its settings. */
const IN_SETUP: Record<Manager, RegExp> = {
  npm: /\b(npm|pnpm|yarn|bun)\b/,
  yarn: /\byarn\b/,
  pip: /\b(pip3?|[tn]ox|uv|poetry|pdm|hatch|pipenv)\b/,
  uv: /\buv\b/,
  poetry: /\bpoetry\b/,
  go: /\bgo\b/,
  cargo: /\bcargo\b/,
  maven: /\bmvnw?\b/,
  gradle: /\bgradlew?\b/,
};

/** These download what they lack as they run the tests. */
const ON_DEMAND = /(?<![\w:.-])([tn]ox|uv|hatch|go|cargo|mvnw?|gradlew?)(?=\s|\)|$)/g;

/** Behind make or just, the commands cannot be seen, and these files tell what they use. */
const BEHIND_TASKS = {
  "package.json": "npm",
  "yarn.lock": "yarn",
  "pyproject.toml": "pip",
  "requirements.txt": "pip",
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "go.mod": "go",
  "Cargo.toml": "cargo",
  "pom.xml": "mvn",
};

export function managersOf(tree: Tree, commands: Commands): Manager[] {
  const { setup = "", test = "", checks = [], hooks } = commands;
  const hidden = /\b(make|just)\b/.test(setup) ? Object.entries(BEHIND_TASKS) : [];
  const used = [
    setup,
    ...([test, ...checks].join(" ").match(ON_DEMAND) ?? []),
    ...hidden.flatMap(([file, program]) => (has(tree, file) ? program : [])),
    ...(hooks && has(tree, PRE_COMMIT) ? ["pip"] : []),
  ].join(" ");
  return (Object.keys(IN_SETUP) as Manager[]).filter((manager) => IN_SETUP[manager].test(used));
}

/** The texts in a project's files that hold the addresses of its registries. */
const NAMED: Record<Manager, (tree: Tree) => Promise<string[]>> = {
  npm: async (tree) => [
    ...(await linesOf(tree, ".npmrc", /^\s*(@[\w.-]+:)?registry\s*=.*/gm)),
    ...(await linesOf(tree, "pnpm-lock.yaml", /\btarball: [^\s}]+/g)),
    ...textsUnder(await readJson(tree, "package-lock.json"), /^resolved$/),
    ...textsUnder(await readToml(tree, "bunfig.toml"), /^(registry|scopes)$/),
  ],
  yarn: async (tree) => [
    ...(await linesOf(tree, ".yarnrc", /^\s*"?(@[\w.-]+:)?registry"?\s.*/gm)),
    ...(await linesOf(tree, "yarn.lock", /^\s*resolved "https?:\S+\.tgz/gm)),
    ...textsUnder(await readYaml(tree, ".yarnrc.yml"), /^npmRegistryServer$/),
  ],
  async pip(tree) {
    const files = tree.paths.filter((path) => /^(requirements\/)?[\w.-]+\.txt$/.test(path));
    const option = /^\s*(-[if]|--(extra-)?index-url|--find-links)\b.*/gm;
    const wanted = files.filter((path) => path.includes("requirements"));
    return (await Promise.all(wanted.map((path) => linesOf(tree, path, option)))).flat();
  },
  uv: async (tree) =>
    textsUnder(
      [
        await readToml(tree, "uv.lock"),
        await readToml(tree, "uv.toml"),
        valueAt(await readToml(tree, "pyproject.toml"), "tool", "uv"),
      ],
      /^(registry|git|((extra-)?index-)?url)$/,
    ),
  poetry: async (tree) =>
    textsUnder(
      [
        await readToml(tree, "poetry.lock"),
        valueAt(await readToml(tree, "pyproject.toml"), "tool", "poetry", "source"),
      ],
      /^url$/,
    ),
  go: async () => [],
  cargo: async (tree) => [
    ...textsUnder(await readToml(tree, ".cargo/config.toml"), /^(registry|index)$/),
    // A lockfile names the default registry by an address that Cargo no longer asks.
    ...textsUnder(await readToml(tree, "Cargo.lock"), /^source$/).filter((source) =>
      /^(git|sparse)\+/.test(source),
    ),
  ],
  async maven(tree) {
    const unused = /<!--.*?-->|<(distributionManagement|profiles)>.*?<\/\1>/gs;
    const pom = (await tree.read("pom.xml")).replace(unused, "");
    return pom.match(/<(repository|pluginRepository)>.*?<\/\1>/gs) ?? [];
  },
  gradle: async (tree) =>
    (await readGradleScripts(tree)).match(/\bmaven\s*(\(|\{[^}]*?\b(url|setUrl))[^\n}]*/g) ?? [],
};

/** Without their comments, and without where they publish to. */
export async function readGradleScripts(tree: Tree): Promise<string> {
  const names = ["settings.gradle", "build.gradle"].flatMap((name) => [name, `${name}.kts`]);
  const texts = await Promise.all(names.map((name) => tree.read(name)));
  return texts.join("\n").replace(/^\s*\/\/.*|^([ \t]*)publishing\s*\{[\s\S]*?^\1\}/gm, "");
}

async function linesOf(tree: Tree, path: string, pattern: RegExp): Promise<string[]> {
  return (await tree.read(path)).match(pattern) ?? [];
}

/** The texts at any depth of a value that lie under one of these keys. */
function textsUnder(value: unknown, keys: RegExp): string[] {
  const texts: string[] = [];
  const pending = [{ value, isWanted: false }];
  const seen = new Set<unknown>();
  for (const { value, isWanted } of pending) {
    if (typeof value === "string" && isWanted) texts.push(value);
    // YAML's aliases can make a circle.
    if (!(isTable(value) || Array.isArray(value)) || seen.has(value)) continue;
    seen.add(value);
    for (const [key, inner] of Object.entries(value))
      pending.push({ value: inner, isWanted: isWanted || keys.test(key) });
  }
  return texts;
}

/** The root, and each folder that setup goes to. */
export function projectsOf(tree: Tree, { setup = "" }: Commands): Tree[] {
  const folders = ["."];
  for (const [program, path = ""] of splitCommands(setup)) {
    if (program === "cd") folders.push(join(folders.at(-1) ?? ".", path, "."));
  }
  return [...new Set(folders)].map((folder) => subtree(asPlainText(tree), folder));
}

/** The addresses from which committed wrappers download Maven or Gradle. */
export async function wrapperDownloads(tree: Tree, commands: Commands): Promise<string[]> {
  const files = Object.entries({
    mvnw: ".mvn/wrapper/maven-wrapper.properties",
    gradlew: "gradle/wrapper/gradle-wrapper.properties",
  }).flatMap(([wrapper, path]) =>
    `${commands.setup} ${commands.test}`.includes(wrapper) ? path : [],
  );
  const lines = projectsOf(tree, commands).flatMap((project) =>
    files.map((path) => linesOf(project, path, /^(distribution|wrapper)Url\s*=.*/gm)),
  );
  return urlsIn((await Promise.all(lines)).flat().map((line) => line.replaceAll("\\", "")));
}

/** The hosts that a repository's own files name for its setup. */
export async function committedHosts(tree: Tree, commands: Commands): Promise<string[]> {
  const named = projectsOf(tree, commands).flatMap((project) =>
    managersOf(tree, commands).map((manager) => NAMED[manager](project)),
  );
  const hooks = commands.hooks ? linesOf(tree, PRE_COMMIT, /^[\s-]*repo:.*/gm) : [];
  const texts = await Promise.all([...named, hooks, wrapperDownloads(tree, commands)]);
  return hostsIn(texts.flat()).slice(0, MAX_HOSTS);
}

export function urlsIn(texts: string[]): string[] {
  return texts.flatMap((text) => text.match(URLS) ?? []).filter((url) => URL.canParse(url));
}

export function hostsIn(texts: string[]): string[] {
  const hosts = urlsIn(texts).flatMap((url) => {
    const [hostname = "", port] = hostOf(url).split(":");
    return HostPattern.safeParse(patternFor(hostname, Number(port))).data ?? [];
  });
  return [...new Set(hosts)];
}
