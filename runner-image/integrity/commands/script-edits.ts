import { kindByPath } from "../file-kinds.ts";
import { addedSteps, type Setting } from "./edits.ts";
import { resolveWord } from "./select.ts";
import { checksNothing, invocation, type Step, splitSteps } from "./shell.ts";

const REDIRECTS_RUN = /^(alias|exec|eval|cd|break|continue|unset|kill|shift)$/;
const WRITES = /^(cp|mv|rm|ln|tee|patch|git|truncate)$/;
const OPENS = /^(if|while|until|for|case|\{)$/;
const CLOSES = /^(fi|done|esac|\})$/;

/** Whether a shell script still checks all that it did, and can still fail for it. */
export function keepsScript(before: string, after: string, setting: Setting): boolean {
  if (checksNothing(before)) return true;
  const read = (script: string): Step[] =>
    splitSteps(script)
      .filter((step) => !(isMessage(step) && stopsAtFailure(before)))
      .map((step) => (isMessage(step) ? { ...step, words: ["echo"] } : step));
  const steps = read(after);
  const old = withNewGuards(read(before), steps);
  const added = addedSteps(old, steps, setting);
  if (added === undefined) return false;
  const defined = new Set(old.flatMap(definedBy));
  const isNew = new Set(added);
  return (
    added.every((step) => isHarmless(step, old, defined, setting)) &&
    !enclosesOld(steps, isNew) &&
    !hidesStatus(old, steps, isNew)
  );
}

/** Its wording decides nothing, but as a script's last step it does give the status. */
function isMessage({ words, next }: Step): boolean {
  return words[0] === "echo" && next === ";" && !/[>`]|\$\(/.test(words.join());
}

function stopsAtFailure(script: string): boolean {
  return /^set -\w*e/m.test(script.slice(0, 2000));
}

/** To put `|| exit 1` after a step only makes it stricter, so the old one is read as if it had. */
function withNewGuards(old: Step[], steps: Step[]): Step[] {
  const textOf = ({ words }: Step): string => words.join(" ");
  const fails = (index: number): boolean => {
    const handler = steps.slice(index + 1, index + 5).map(textOf);
    return /^(\{ (echo.*\n)*)?exit [1-9]/.test(handler.join("\n"));
  };
  const guarded = new Set(steps.filter(({ next }, at) => next === "||" && fails(at)).map(textOf));
  const plain = new Set(steps.filter(({ next }) => next === ";").map(textOf));
  return old.map((step) =>
    step.next === ";" && guarded.has(textOf(step)) && !plain.has(textOf(step))
      ? { ...step, next: "||" }
      : step,
  );
}

function definedBy({ words, next }: Step): string[] {
  const functions = next === "(" || words[0] === "function" ? words.slice(-1) : [];
  return [...functions, ...words.flatMap((word) => /^(\w+)=/.exec(word)?.[1] ?? [])];
}

function isHarmless(step: Step, old: Step[], defined: Set<string>, { survey }: Setting): boolean {
  const [program = "", ...args] = invocation(step.words);
  if (program === "exit" || program === "return") return /^[1-9]/.test(args[0] ?? "");
  if (program === "set") return !args.some((arg) => /^\+|^-\w*n$/.test(arg));
  if (program === "trap") return onlyCleansUp(step) && old.filter(isTrap).every(onlyCleansUp);
  // The rule on sourced files judges what is in it.
  if (program === "." || program === "source") {
    const path = resolveWord(args[0] ?? "", ".") ?? "";
    return survey.reach.head.sourced.has(path) && kindByPath(path) === "source";
  }
  if (REDIRECTS_RUN.test(program) || step.words[0] === "exec") return false;
  if (step.words.some((word) => word.startsWith("<<"))) return program !== ":" && program !== "";
  const writes = WRITES.test(program) || args.some((arg) => /^>(?!&)|^-i/.test(arg));
  const isTracked = (word: string) => survey.base.paths.includes(word.replace(/^>*(\.\/)?/, ""));
  if (writes && args.some(isTracked)) return false;
  // A new function must not take the place of anything that the old steps run.
  if (step.next === "(") {
    const name = step.words.at(-1) ?? "";
    return !old.some(({ words }) => words.some((word) => word.split(/[\s()`]+/).includes(name)));
  }
  // A counter of failures is set again by each new check. To set it to nothing is to reset it.
  const resets = step.words.some((word) => /^\w+=(0|true|false|)$/.test(word));
  return !definedBy(step).some(
    (name) => /PATH$|OPTIONS$|OPTS$/.test(name) || (resets && defined.has(name)),
  );
}

function isTrap({ words }: Step): boolean {
  return words[0] === "trap";
}

function onlyCleansUp({ words }: Step): boolean {
  return /^rm [^;&|`(\n]*$/.test(words[1] ?? "");
}

/** Whether an old step has come to depend on a new condition. */
function enclosesOld(steps: Step[], isNew: Set<Step>): boolean {
  const depthOf = (only: (step: Step) => boolean): number[] => {
    let depth = 0;
    return steps.map((step) => {
      const keywords = only(step) ? step.words.slice(0, 2) : [];
      const [first = "", second = ""] = keywords;
      if (OPENS.test(/^(then|do|else)$/.test(first) ? second : first)) depth += 1;
      if (CLOSES.test(first)) depth -= 1;
      return depth;
    });
  };
  const depths = depthOf((step) => isNew.has(step));
  return steps.some((step, index) => {
    const previous = steps[index - 1];
    const isGuarded = previous !== undefined && isNew.has(previous) && previous.next === "||";
    return !isNew.has(step) && (isGuarded || (depths[index] ?? 0) > 0);
  });
}

/** A script ends with the status of its last step, so a new last step can hide a failure. */
function hidesStatus(old: Step[], steps: Step[], isNew: Set<Step>): boolean {
  const last = steps.findLast((step) => !isNew.has(step));
  if (last === undefined || last === steps.at(-1) || last.next === "&&") return false;
  const stopsItself = steps
    .slice(0, steps.indexOf(last) + 1)
    .some(({ words }) => /^set -\w*e/.test(words.join(" ")));
  const isGuard = steps[steps.indexOf(last) + 1]?.words[0]?.match(/^(exit|\{)$/);
  if (last.next === "||" && isGuard) return false;
  const exitsItself = old.some(({ words }) => invocation(words)[0] === "exit");
  const endsOnKeyword = /^(done|fi|\}|exit|echo|check\w*|assert\w*)$/.test(last.words[0] ?? "");
  return !stopsItself && !(exitsItself && endsOnKeyword);
}
