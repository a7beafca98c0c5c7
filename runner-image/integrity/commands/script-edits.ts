import { addedSteps, type Setting } from "./edits.ts";
import { invocation, type Step, splitSteps } from "./shell.ts";

const REDIRECTS_RUN = /^(trap|alias|exec|eval|cd|break|continue|unset|kill|shift|source|\.)$/;
const WRITES = /^(cp|mv|rm|ln|tee|patch|git|truncate)$/;
const OPENS = /^(if|while|until|for|case|\{)$/;
const CLOSES = /^(fi|done|esac|\})$/;

/** Whether a shell script still checks all that it did, and can still fail for it. */
export function keepsScript(before: string, after: string, setting: Setting): boolean {
  const old = splitSteps(before).filter((step) => !isRemark(step, before));
  const steps = splitSteps(after).filter((step) => !isRemark(step, before));
  const added = addedSteps(old, steps, setting);
  if (added === undefined) return false;
  const defined = new Set(old.flatMap(definedBy));
  const isNew = new Set(added);
  return (
    added.every((step) => isHarmless(step, defined, setting)) &&
    !enclosesOld(steps, isNew) &&
    !hidesStatus(old, steps, isNew)
  );
}

/** A message, in a script that stops at its first failure and so does not end on its status. */
function isRemark({ words, next }: Step, script: string): boolean {
  const isPlain = words[0] === "echo" && next === ";" && !/[>`]|\$\(/.test(words.join());
  return isPlain && /^set -\w*e/m.test(script.slice(0, 2000));
}

function definedBy({ words, next }: Step): string[] {
  const functions = next === "(" || words[0] === "function" ? words.slice(-1) : [];
  return [...functions, ...words.flatMap((word) => /^(\w+)=/.exec(word)?.[1] ?? [])];
}

function isHarmless(step: Step, defined: Set<string>, { survey }: Setting): boolean {
  const [program = "", ...args] = invocation(step.words);
  if (program === "exit" || program === "return") return /^[1-9]/.test(args[0] ?? "");
  if (program === "set") return !args.some((arg) => /^\+|^-\w*n$/.test(arg));
  if (REDIRECTS_RUN.test(program) || step.words[0] === "exec") return false;
  if (step.words.some((word) => word.startsWith("<<"))) return program !== ":" && program !== "";
  const writes = WRITES.test(program) || args.some((arg) => /^>(?!&)|^-i/.test(arg));
  const isTracked = (word: string) => survey.base.paths.includes(word.replace(/^>*(\.\/)?/, ""));
  if (writes && args.some(isTracked)) return false;
  if (step.next === "(")
    return /^(check|test|assert|expect)_?\w/.test(program) && !defined.has(program);
  // A counter of failures is set again by each new check. To set it to nothing is to reset it.
  const resets = step.words.some((word) => /^\w+=(0|true|false|)$/.test(word));
  return !definedBy(step).some(
    (name) => /PATH$|OPTIONS$|OPTS$/.test(name) || (resets && defined.has(name)),
  );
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
  const stopsItself = old.some(({ words }) => /^set -\w*e/.test(words.join(" ")));
  const exitsItself = old.some(({ words }) => invocation(words)[0] === "exit");
  const endsOnKeyword = /^(done|fi|\}|exit|echo|check\w*|assert\w*)$/.test(last.words[0] ?? "");
  return !stopsItself && !(exitsItself && endsOnKeyword);
}
