/** A rule, a variable or a directive. */
export interface MakeEntry {
  kind: "rule" | "variable" | "directive";
  names: string[];
  /** A rule's prerequisites. */
  needs: string[];
  /** A rule's recipe, or a variable's value. */
  body: string;
  start: number;
  end: number;
}

const ENTRY = /^[^\s#](?:.*\\\r?\n)*.*(?:(?:\r?\n(?:#.*)?)*\r?\n[ \t](?:.*\\\r?\n)*.*)*/gm;
const VARIABLE = /^(?:(?:export|override)\s+)*([\w.-]+)\s*[:?+!]*=(.*)/s;
const RULE = /^([^:=\n]+)::?((?:.*\\\r?\n)*[^;\n]*);?([\s\S]*)/;

/** Reads a justfile too, which has the same outline. */
export function readMakefile(text: string): MakeEntry[] {
  return [...text.matchAll(ENTRY)].map(({ 0: entry, index: start }) => {
    const place = { start, end: start + entry.length };
    const [, variable, value = ""] = VARIABLE.exec(entry) ?? [];
    if (variable !== undefined) {
      return { kind: "variable", names: [variable], needs: [], body: value.trim(), ...place };
    }
    const [, targets, needs = "", recipe = ""] = RULE.exec(entry) ?? [];
    if (targets === undefined) {
      return { kind: "directive", names: wordsOf(entry), needs: [], body: entry, ...place };
    }
    // `-` stays, since it makes a failure count for nothing.
    const body = recipe.replace(/^\s*[@+]+/gm, "");
    return { kind: "rule", names: wordsOf(targets), needs: wordsOf(needs), body, ...place };
  });
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(/\$[({](\w+)/g)].map(([, name = ""]) => name);
}

/** The recipe as the shell gets it, as far as plain variables go. */
export function expand(recipe: string, entries: MakeEntry[]): string {
  const lookUp = (reference: string, name: string): string => {
    const entry = entries.findLast((each) => each.kind === "variable" && each.names[0] === name);
    return name === "MAKE" ? "make" : (entry?.body.slice(0, 1000) ?? reference);
  };
  const once = (text: string): string => text.slice(0, 20_000).replace(/\$[({](\w+)[)}]/g, lookUp);
  return once(once(recipe)).replaceAll("$$", "$");
}

/** Such a target makes the product, and changes with it. */
export function buildsProduct(target: string): boolean {
  return /^(all|build|compile|install|deps|setup|clean|generate|\.?venv)$|[.%$/]/.test(target);
}

function wordsOf(text: string): string[] {
  return text.replace(/#.*/g, "").match(/[^\s\\]+/g) ?? [];
}
