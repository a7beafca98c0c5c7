import { type Document, isAlias, isMap, isNode, isPair, isScalar, type Scalar, visit } from "yaml";
import { VARIABLES_KEYS } from "./typed-json.ts";
import { findCut } from "./yaml-comments.ts";

// YAML that is valid, and would silently drop or change a part of what was typed.

/** Where it is, and what to do. */
type Trap = [offset: number, advice: string];

const CUT_BY_COMMENT =
  "a # after a space starts a comment, which would cut this value short. Put the value in " +
  "quotes, or for a comment put two spaces before the # and one after it";

const JOINED =
  "these lines would be joined into one command. For several, or for comments, start the value " +
  "with |. For one that is wrapped, start it with > and leave comments out";

/** How people leave a variable out. */
const LEFT_OUT: unknown[] = ["null", "~", ""];

export function findTrap(document: Document, source: string): Trap | undefined {
  let trap: Trap | undefined;
  const aliased = new Set<string>();
  const anchors = new Map<string, unknown>();
  visit(document, { Alias: (_, alias) => void aliased.add(alias.source) });
  visit(document, {
    Collection(_, node) {
      if (node.anchor !== undefined) anchors.set(node.anchor, node);
    },
    Alias(_, alias, ancestors) {
      const named = anchors.get(alias.source);
      const at = alias.range?.[0] ?? 0;
      if (named === undefined)
        trap ??= [at, `no &${alias.source} comes before this *. If it is text, put it in quotes`];
      if (ancestors.some((one) => one === named))
        trap ??= [at, `*${alias.source} is inside the value that it stands for`];
    },
    Scalar(place, node, ancestors) {
      if (node.anchor !== undefined) anchors.set(node.anchor, node);
      const isStrayAnchor = node.anchor !== undefined && !aliased.has(node.anchor);
      const advice = isStrayAnchor
        ? "put a value that starts with & in quotes"
        : adviceOn(node, source);
      if (advice !== undefined) trap ??= [node.range?.[0] ?? 0, advice];
      const cut = place === "key" ? undefined : findCut(node, place, ancestors, source);
      if (cut !== undefined) trap ??= [cut, CUT_BY_COMMENT];
      if (isCommand(ancestors) && joinsCommands(node, source))
        trap ??= [node.range?.[0] ?? 0, JOINED];
    },
    Pair(_, { key, value }) {
      if (value === null && isNode(key))
        trap ??= [key.range?.[0] ?? 0, "between { and }, put a value that has a comma in quotes"];
    },
  });
  return trap;
}

function adviceOn(node: Scalar, source: string): string | undefined {
  if (node.tag?.startsWith("!")) return "put a value that starts with ! in quotes";
  if (node.type !== "PLAIN") return undefined;
  const [start = 0, end = 0] = node.range ?? [];
  const typed = source.slice(start, end);
  if (typeof node.value === "number" && !Number.isFinite(node.value))
    return `${typed} is no finite number. If it is text, put it in quotes`;
  if (/\n\s*- /.test(typed))
    return "the next item would become a part of this one. Put their dashes in one column";
  return undefined;
}

function isCommand(ancestors: readonly unknown[]): boolean {
  const { key } = ancestors.findLast(isPair) ?? {};
  return isScalar(key) && /commands?$/i.test(String(key.value));
}

/** Joined, the later lines would be arguments of the first, or a part of its comment. */
function joinsCommands(node: Scalar, source: string): boolean {
  const typed = source.slice(node.range?.[0], node.range?.[1]).trim();
  if (node.type === "BLOCK_FOLDED") return /\n.*(?<!\S)#\s.*\n[ \t]*\S/.test(typed);
  return node.type === "PLAIN" && /[^\s&|;\\]\s*\n\s*[\w./]/.test(typed);
}

/** A variable is text, in which 3.10 is not 3.1, 007 is not 7, and NULL is a word. */
export function keepVariablesAsTyped(document: Document): void {
  const resolve = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !VARIABLES_KEYS.includes(String(key.value))) return;
      const variables = resolve(value);
      if (!isMap(variables)) return;
      for (const variable of variables.items) {
        const node = resolve(variable.value);
        if (!isScalar(node) || typeof node.value === "string") continue;
        if (String(node.value) === node.source || LEFT_OUT.includes(node.source)) continue;
        // What an alias names may be a number in its own place.
        if (isAlias(variable.value)) variable.value = document.createNode(node.source);
        else node.value = node.source;
      }
    },
  });
}
