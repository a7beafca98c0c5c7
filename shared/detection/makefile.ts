import { has, type Tree } from "./tree.ts";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export interface Rule {
  prerequisites: string[];
  recipe: string;
}

/** The rules by their targets, in the file's order. */
export async function readRules(tree: Tree): Promise<Map<string, Rule>> {
  const name = MAKEFILES.find((path) => has(tree, path));
  const text = name === undefined ? "" : await tree.read(name);
  const found = text
    .replace(/\\\n/g, " ")
    .matchAll(/^([^\s#:=][^:=\n]*):(?!:?=)(.*)((?:\n+\t.*)*)/gm);
  const rules = new Map<string, Rule>();
  for (const [, names = "", after = "", lines = ""] of found) {
    const prerequisites = after.replace(/#.*/, "").match(/[^\s:]+/g) ?? [];
    const recipe = lines.replace(/^\t[@+-]*/gm, "");
    for (const target of names.trim().split(/\s+/)) {
      const earlier = rules.get(target) ?? { prerequisites: [], recipe: "" };
      rules.set(target, {
        prerequisites: [...earlier.prerequisites, ...prerequisites],
        recipe: earlier.recipe + recipe,
      });
    }
  }
  return rules;
}

/** A target, and all that it needs in turn. */
export function targetsOf(start: string, rules: Map<string, Rule>): string[] {
  const reached = new Set([start]);
  for (const target of reached) {
    for (const other of rules.get(target)?.prerequisites ?? []) reached.add(other);
  }
  return [...reached];
}

/** All the lines that making a target runs. */
export function recipeOf(target: string, rules: Map<string, Rule>): string {
  const recipes = targetsOf(target, rules).map((one) => rules.get(one)?.recipe ?? "");
  return recipes.reverse().join("\n");
}
