import { diffArrays } from "diff";
import { callee, isCall, isImport, statements } from "../../syntax/constructs.ts";
import { descendants, type Node } from "../../syntax/node.ts";
import { fingerprint, skeleton } from "../../syntax/tokens.ts";
import { canFail } from "../weakening/assertions.ts";

/**
 * Whether a JavaScript or Python script that is run as the tests has kept each of its statements,
 * and gained only ones that load or check something. One that only printed may become anything.
 */
export function onlyGainsChecks(before: Node, after: Node): boolean {
  const acts = (root: Node): Node[] => statements(root).filter((one) => !isMessage(one));
  const old = acts(before);
  if (old.length === 0) return true;
  const now = acts(after);
  const prints = new Map([...old, ...now].map((one) => [one, fingerprint(one)]));
  const comparator = (a: Node, b: Node): boolean => prints.get(a) === prints.get(b);
  const changes = diffArrays(old, now, { comparator, maxEditLength: 500 });
  if (changes === undefined || changes.some(({ removed }) => removed)) return false;
  // After the last of the old statements, a variable is free to be used again.
  const isHarmless = (statement: Node, isAtEnd: boolean): boolean =>
    isCheck(statement) || (isAtEnd && /^\w+ *=[^=]/.test(statement.text));
  return changes.every(
    (change) =>
      !change.added || change.value.every((one) => isHarmless(one, change === changes.at(-1))),
  );
}

function isMessage(statement: Node): boolean {
  const calls = descendants(statement).filter(isCall);
  const prints = (call: Node): boolean => /^(console\.(log|info)|print)$/.test(callee(call));
  return /^(console|print)\b/.test(statement.text) && calls.length > 0 && calls.every(prints);
}

function isCheck(statement: Node): boolean {
  const loads = isImport(statement) || /^require\(""\);?$/.test(skeleton(statement));
  return loads || /^const\s/.test(statement.text) || descendants(statement).some(canFail);
}
