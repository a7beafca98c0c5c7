import { dirname, normalize } from "node:path/posix";
import type { CiJob } from "../ci/job.ts";
import { inTurn, joinWords, pickOptions } from "../shell.ts";
import { has, subtree, type Tree } from "../tree.ts";
import { ASIDE, type Ecosystem, type Project, sightings, withVariables } from "./ecosystem.ts";

export const go: Ecosystem = { family: "go", marker: /^go\.(mod|work)$/, detect };

/** The race detector needs a C compiler, and Go turns cgo off where it finds none. */
const RACE = '-race="$(go env CGO_ENABLED)"';
/** Tests behind such a tag need servers. */
const OUTER_TAGS = /integration|e2e|acceptance|docker/;
const NARROWING = /^--?(short|skip|run)\b/;

async function detect(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!has(tree, "go.mod", "go.work")) return undefined;
  const runs = sightings(jobs, /^(go test|gotestsum)\b/).filter(
    ({ words }) => !OUTER_TAGS.test(words.join(" ")),
  );
  // A job may run the short tests first, and then all.
  const own = runs.filter(({ job }) => job === runs[0]?.job);
  const seen = own.find(({ words }) => !words.some((word) => NARROWING.test(word))) ?? own[0];
  const args = (seen?.words ?? []).map((word) => word.replace(/^--/, "-"));
  const options = pickOptions(args, { flags: /^-short$/, valued: /^-(tags|timeout|skip|p)$/ });
  const used = await workspaceFolders(tree);
  const packages = used.map((folder) => (folder === "." ? "./..." : `./${folder}/...`));
  const modules = [[], ...(await dependentModules(tree)).map((folder) => ["-C", folder])];
  const race = args.includes("-race") ? ` ${RACE}` : "";
  const test = (module: string[]): string =>
    `${joinWords("go", module, "test")}${race} ${joinWords(options, packages)}`;
  return {
    setup: inTurn(...modules.map((module) => joinWords("go", module, "mod", "download"))),
    test: inTurn(...modules.map((module) => withVariables(seen?.env, test(module)))),
    checks: [joinWords("go", "vet", packages)],
    job: seen?.job,
  };
}

/** In a workspace, `./...` stops at the edge of the module that it starts in. */
async function workspaceFolders(tree: Tree): Promise<string[]> {
  const text = (await tree.read("go.work")).replace(/\/\/.*/g, "");
  const folders = [...text.matchAll(/^\s*use\s*(?:\(([^)]*)\)|(\S+))/gm)]
    .flatMap(([, block, one]) => (block ?? one ?? "").match(/[^\s"]+/g) ?? [])
    .map((folder) => normalize(folder).replace(/\/$/, ""))
    .filter((folder) => has(subtree(tree, folder), "go.mod"));
  return folders.length > 0 ? folders : ["."];
}

/** Without a workspace: the nested modules that have tests, and build on this very checkout. */
async function dependentModules(tree: Tree): Promise<string[]> {
  if (has(tree, "go.work")) return [];
  const folders = tree.paths
    .filter((path) => path.endsWith("/go.mod") && !ASIDE.test(dirname(path)))
    .map(dirname)
    .filter((folder) => subtree(tree, folder).paths.some((path) => path.endsWith("_test.go")));
  const texts = await Promise.all(folders.map((folder) => tree.read(`${folder}/go.mod`)));
  return folders.filter((_, at) => /=>\s*\.\.(\/\.\.)*\/?\s*$/m.test(texts[at] ?? ""));
}
