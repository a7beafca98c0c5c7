import { isNode, isPair, isScalar, isSeq, type Scalar } from "yaml";
import { VARIABLES_KEYS } from "./typed-json.ts";

// Tells a # that was typed as a part of a value, as in #12 or #fff, from a comment.

/** These keys hold prose or commands, even when one word is all that is left of them. */
const FREE_TEXT = /^(review|criterion|description|intent|prompt|check|test|setup)$|command$/i;
/** A line whose first # starts a word. A comment's is followed by a space, a rule or an item. */
const HASHED_WORD = /^[^#\n]*#[^\s#-]/m;
const HASHED_KEY = /^#[a-z][\w-]*:(\s|$)/i;

/** The offset of the line at which a comment takes a part of this value, if one does. */
export function findCut(
  node: Scalar,
  place: unknown,
  ancestors: readonly unknown[],
  source: string,
): number | undefined {
  if (node.type?.startsWith("QUOTE")) return undefined;
  const [start = 0, end = 0] = node.range ?? [];
  const typed = source.slice(start, end);
  const parent = ancestors.at(-1);
  const isProse = FREE_TEXT.test(keyOf(parent)) || /\s/.test(typed);
  const isPlain = node.type === "PLAIN";
  if (isPlain && isCutOnItsLine(node, typed, isProse, source.slice(end))) return start;

  const isVariable = VARIABLES_KEYS.includes(keyOf(ancestors.at(-3)));
  const owner = ownerOf(parent, place, source);
  if (owner === undefined || !(isProse || isVariable || isSeq(parent))) return undefined;
  // A block's text starts below its > or |.
  const lead = source.slice(owner, start) + (isPlain ? "" : typed.split("\n", 1)[0]);
  const inLead = lead.search(HASHED_WORD);
  if (inLead !== -1) return owner + inLead;

  const margin = source.slice(source.lastIndexOf("\n", owner) + 1, owner);
  const below = source.slice(start + typed.trimEnd().length);
  return (isProse || isVariable) && isCutBelow(below, margin, typed === "") ? start : undefined;
}

function isCutOnItsLine(node: Scalar, typed: string, isProse: boolean, rest: string): boolean {
  const [, gap, after = ""] = /^([ \t]*)#(.?)/.exec(rest) ?? [];
  if (gap === undefined) return false;
  if (after.trim() === "") return isProse && typed !== "" && gap.length < 2;
  return isProse || typed === "" || typeof node.value === "string";
}

/** A wrapped line is indented past its key or dash. An issue's number counts at any indent. */
function isCutBelow(rest: string, margin: string, isEmpty: boolean): boolean {
  const [, indent = "", line = ""] = /^\s*\n([ \t]+)(#.*)/.exec(rest) ?? [];
  if (/^#\d/.test(line)) return true;
  const isDeeper = indent.length > margin.length;
  const isBelowDash = indent.length === margin.length && margin.endsWith("- ");
  const isKeyLeftOut = (isEmpty || isBelowDash) && HASHED_KEY.test(line);
  return (isDeeper || isBelowDash) && HASHED_WORD.test(line) && !isKeyLeftOut;
}

/** The offset of the key or the dash that a value belongs to. */
function ownerOf(parent: unknown, place: unknown, source: string): number | undefined {
  if (isPair(parent)) return isNode(parent.key) ? parent.key.range?.[0] : undefined;
  if (!isSeq(parent) || parent.flow) return undefined;
  const [before, item] = [parent.items[Number(place) - 1], parent.items[Number(place)]];
  const from = isNode(before) ? before.range?.[1] : parent.range?.[0];
  const gap = source.slice(from, isNode(item) ? item.range?.[0] : from);
  return (from ?? 0) + Math.max(0, gap.indexOf("-", gap.search(/^[ \t]*-/m)));
}

function keyOf(pair: unknown): string {
  return isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : "";
}
