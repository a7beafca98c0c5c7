import { basename, dirname, join } from "node:path/posix";
import type { Tree } from "../../../shared/detection/tree.ts";
import { languageOf } from "../../syntax/languages.ts";
import { anyOf } from "../../syntax/patterns.ts";
import type { Reach } from "../commands/reach.ts";
import { select } from "../commands/select.ts";
import { kindByPath } from "../file-kinds.ts";

/** How surely the commands run a file: 0 not, 1 by the usual names, 2 since they select it. */
export type Collection = (path: string) => number;

const IGNORED = /(^|\/)(node_modules|\.\w[^/]*|venv|dist|build)\//;
const GO_IGNORED = anyOf(
  /(^|\/)([_.]|testdata\/|vendor\/)/,
  /_(windows|plan9|js|wasm|android|ios|aix|solaris|\w+bsd|386|mips\w*|s390x|ppc\w*)_test\.go$/,
);
const SELECTING_SETTINGS = anyOf(
  /^((jest|vitest|vite)\.config|\.mocharc)\.\w+$/,
  /^(pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/,
);
const SELECTION = /\b(?:testpaths|testMatch|include|roots|spec)["']?\s*[:=]\s*(\[[^\]]*\]|.*)/g;

export async function collectionOf(tree: Tree, reach: Reach): Promise<Collection> {
  const configured = new Set<string>();
  for (const path of tree.paths.filter((each) => SELECTING_SETTINGS.test(each))) {
    for (const [, list = ""] of (await tree.read(path)).slice(0, 100_000).matchAll(SELECTION)) {
      const words = list.match(/(?:\{[^{}]*\}|[^\s"',[\]])+/g) ?? [];
      const found = words.slice(0, 50).flatMap((word) => select(word, ".", tree.paths));
      for (const each of found) if (kindByPath(each) === "test") configured.add(each);
    }
  }
  return (path) => {
    const isUsual = hasCollectedName(path, reach.tools, tree.paths);
    const named = reach.files.get(path);
    if (!isUsual && (path.endsWith(".go") || IGNORED.test(path))) return 0;
    if (named === "test" || named === "script" || (configured.has(path) && isUsual)) return 2;
    return Number(isUsual || (configured.has(path) && languageOf(path) === "javascript"));
  };
}

function hasCollectedName(path: string, tools: Set<string>, paths: string[]): boolean {
  const name = basename(path);
  if (IGNORED.test(path)) return false;
  switch (languageOf(path)) {
    case "javascript":
      return isJavaScriptTest(path, tools);
    case "python":
      return tools.has("unittest") ? /^test\w*\.py$/.test(name) : /^test_|_test\.py$/.test(name);
    case "go":
      return name.endsWith("_test.go") && !GO_IGNORED.test(path);
    case "rust":
      return isRustTest(path, paths);
    case "java": {
      const isByName = tools.has("mvn") || tools.has("mvnw");
      return (
        /(^|\/)test\//.test(path) && (!isByName || /^Test|(Tests?|TestCase)\.java$/.test(name))
      );
    }
    default:
      return kindByPath(path) === "test";
  }
}

function isJavaScriptTest(path: string, tools: Set<string>): boolean {
  if (tools.has("node:test")) return /(^|\/)test(\/|-[^/]*$|\.\w+$)|[._-]test\.\w+$/.test(path);
  if (tools.has("mocha")) return /(^|\/)test\//.test(path) || /\.(test|spec)\.\w+$/.test(path);
  if (/[./](test|spec)\.\w+$/.test(`/${path}`)) return true;
  if (tools.has("vitest")) return false;
  return path.includes("__tests__/") || (!tools.has("jest") && kindByPath(path) === "test");
}

/** Cargo builds the files of `tests/`, and a folder in it only if that has a `main.rs`. */
function isRustTest(path: string, paths: string[]): boolean {
  if (/(^|\/)(src\/|tests\/[^/]+$)/.test(path)) return true;
  const folder = dirname(path);
  const roots = [join(folder, "main.rs"), join(folder, "mod.rs"), `${folder}.rs`];
  return /(^|\/)tests\//.test(path) && roots.some((root) => paths.includes(root));
}
