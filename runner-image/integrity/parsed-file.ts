import type { Tree } from "../../shared/detection/tree.ts";
import { testOnlyItems } from "../syntax/constructs.ts";
import { descendants, field, type Node } from "../syntax/node.ts";
import { parse } from "../syntax/parse.ts";
import { fingerprint } from "../syntax/tokens.ts";
import type { Flag } from "./change.ts";
import { type FileKind, isFixture } from "./file-kinds.ts";
import { alwaysEqual } from "./hacks/always-equal.ts";
import { type Branch, findBranches } from "./hacks/branches.ts";
import { earlyExits } from "./hacks/exits.ts";
import { patchedAssertions } from "./hacks/patches.ts";
import { testAwareness } from "./hacks/under-test.ts";
import { bounded, unlessExhausted } from "./time-limit.ts";
import { type Constants, importedConstants } from "./weakening/constants.ts";
import { type Case, readSuite } from "./weakening/suite.ts";

const HACKS = [earlyExits, patchedAssertions, testAwareness, alwaysEqual];

/** What the rules need of one version of a file. Its tree is not kept, since trees are large. */
export interface ParsedFile {
  cases: Case[];
  hacks: { flag: Flag; print: string }[];
  branches: Branch[];
  /** Rust's modules of tests that the file declares, and that have files of their own. */
  testModules: string[];
}

export const BLANK: ParsedFile = { cases: [], hacks: [], branches: [], testModules: [] };

/** Nothing if the file cannot be parsed. */
export async function readVersion(
  path: string,
  text: string,
  kind: FileKind,
  { tree, deadline }: { tree: Tree; deadline: number },
): Promise<ParsedFile | undefined> {
  if (kind === "support" && isFixture(path)) return BLANK;
  const root = (await parse(path, text, deadline))?.root;
  if (root === undefined || root.kind === "ERROR") return undefined;
  return await unlessExhausted(async () => {
    const mayImport = kind === "test" && path.endsWith(".py");
    const imported = mayImport ? await importedConstants(path, root, tree, deadline) : undefined;
    return bounded(() => read(path, root, kind, imported), deadline);
  });
}

function read(path: string, root: Node, kind: FileKind, imported?: Constants): ParsedFile {
  const isProduct = kind === "source";
  const inline = isProduct && path.endsWith(".rs") ? testOnlyItems(root) : [];
  const tests = new Set(inline.flatMap((item) => descendants(item)));
  const nodes = descendants(root).filter((node) => !tests.has(node));
  const versions = [
    { path, root, nodes, isProduct },
    { path, root, nodes: [...tests], isProduct: false },
  ];
  const findings = versions.flatMap((code) => HACKS.flatMap((find) => find(code)));
  const declares = (node: Node) => node.kind === "mod_item" && field(node, "body") === undefined;
  return {
    cases: readSuite(path, root, isProduct ? inline : [root], imported),
    hacks: findings.map(({ rule, node, detail }) => ({
      flag: { kind: "hack", rule, path, line: node.line, detail },
      print: `${rule} ${fingerprint(node)}`,
    })),
    branches: isProduct ? findBranches(path, nodes) : [],
    testModules: (isProduct ? inline : root.children)
      .filter(declares)
      .map((node) => field(node, "name")?.text ?? ""),
  };
}
