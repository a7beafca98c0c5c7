import type { Tree } from "../../tree.ts";
import { combine, FOR_TESTS, installedBy, NO_RECIPE, type Recipe, testRuns } from "./recipe.ts";

/** Reads the literal arguments in the session for tests. The file is code, and is never run. */
export async function noxRecipe(tree: Tree): Promise<Recipe | undefined> {
  const text = (await tree.read("noxfile.py")).replace(/^\s*#.*/gm, "");
  const functions = [...text.matchAll(/^def (\w+)\(.*(?:\n(?![\w@]).*)*/gm)];
  const session = functions.find(([, name = ""]) => FOR_TESTS.test(name) || name === "unit")?.[0];
  if (session === undefined) return undefined;
  const argumentsOf = (name: string): string[][] =>
    [...session.matchAll(new RegExp(`\\.${name}\\(((?:[^()]|\\([^()]*\\))*)\\)`, "g"))].map(
      // Neither a keyword's value nor an inner call's arguments are words of the command.
      ([, inside = ""]) =>
        stringsIn(inside.replace(/\([^()]*\)/g, "").replace(/(^|,)\s*\w+=.*/s, "")),
    );
  const groups = [...session.matchAll(/\bdependency_groups\(\s*\w+\s*,([^()]*)\)/g)];
  const runs = testRuns(tree, argumentsOf("run"));
  return combine([
    { ...NO_RECIPE, groups: groups.flatMap(([, inside = ""]) => stringsIn(inside)), runs },
    ...argumentsOf("install").map((args) => installedBy(tree, args)),
  ]);
}

function stringsIn(code: string): string[] {
  return [...code.matchAll(/"([^"\n]*)"|'([^'\n]*)'/g)].map(
    ([, double, single]) => double ?? single ?? "",
  );
}
