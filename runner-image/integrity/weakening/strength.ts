import { callee, isCall } from "../../syntax/constructs.ts";
import { descendants, field, type Node, namedChildren } from "../../syntax/node.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { fingerprint, names, skeleton } from "../../syntax/tokens.ts";
import type { Assertion } from "./assertions.ts";

const EQUALS = /(equals?(to)?|_eq!|\.eql?|\.toBe|\.is|same|closeTo)$/i;
const LOOSE = anyOf(
  /\.not\.|not_?(strict|deep)*(equal|null|none|nil|empty)|_ne!/i,
  /defined|truthy|instance|greater|less|typeof/,
);
const TRUTH =
  /^(assert!?|assert\.ok|t\.(ok|true|truthy)|(\w+\.)?assertTrue|(assert|require)\.True)$/;

/** Whether an assertion pins a value down, or lets many through. Nothing if that is unclear. */
export function strengthOf({ form, operands }: Assertion): "exact" | "loose" | undefined {
  const code = operands.map(skeleton).join(",");
  if (operands.some(asksForType) || /expect\.any(thing)?\(|\bANY\b/.test(code)) return "loose";
  if (
    /\b(true|false|True|False|None|null|nil|undefined)\b/.test(code) ||
    /is(not)?None/.test(code)
  ) {
    return /(!==?|isnot)(None|null|undefined)/.test(code) && form !== "if" ? "loose" : undefined;
  }
  if (form === "if") return strengthOfGuard(code);
  if (LOOSE.test(form)) return "loose";
  if (EQUALS.test(form)) return "exact";
  if (!TRUTH.test(form)) return undefined;
  const hasAlternative = operands.some((each) => /(^| )(\|\||or) /.test(fingerprint(each)));
  if (hasAlternative) return "loose";
  if (/==|[eE]qual/.test(code)) return "exact";
  return /abs\(|isclose/.test(code) ? undefined : "loose";
}

/** Inside the arguments of a call, a type only chooses the input. */
function asksForType(operand: Node): boolean {
  return descendants(operand, isCall).some(
    (node) => node.kind === "typeof" || (isCall(node) && callee(node) === "isinstance"),
  );
}

/** A guard states when to fail, so there `!=` is what pins a value down. */
function strengthOfGuard(code: string): "exact" | "loose" | undefined {
  if (/!=|!\w*\.?\w*Equal/.test(code)) return /&&/.test(code) ? "loose" : "exact";
  return /[<>]|==/.test(code) && !/Abs|abs/.test(code) ? "loose" : undefined;
}

/** Whether an assertion passes whatever the code under test does. */
export function isVacuous({ node, form, operands }: Assertion): boolean {
  const [first, second] = operands;
  if (first === undefined) return false;
  if (form === "if") return isAlways(false, operands.at(-1)) || comparesAlike(operands.at(-1));
  if (form === "expect")
    return node.parent?.kind === "expression_statement" && second === undefined;
  if (node.kind === "assert_statement" && first.kind === "tuple") return true;
  if (TRUTH.test(form)) return isAlways(true, first) || comparesAlike(first);
  if (!/^(expect\.|assertThat)/.test(form) && !EQUALS.test(form)) return false;
  if (/^expect\.(assertions|fail|unreachable)/.test(form)) return false;
  const compared = first.text === "t" ? operands.slice(1, 3) : operands.slice(0, 2);
  const [actual, expected] = compared.map(fingerprint);
  return actual === expected || compared.every((each) => names(each).length === 0 && isPlain(each));
}

const isPlain = (node: Node): boolean => !/this|self/.test(skeleton(node));

export function isAlways(value: boolean, condition: Node | undefined): boolean {
  const code = fingerprint(condition);
  const [same, other] = value ? ["true|True|1", "false|False|0"] : ["false|False|0", "true|True|1"];
  const constant = `(${same}|(!|not) (${other}))`;
  const joint = value ? "(\\|\\||or)" : "(&&|and)";
  return new RegExp(`^${constant}$|^${constant} ${joint} | ${joint} ${constant}$`).test(code);
}

function comparesAlike(condition: Node | undefined): boolean {
  const inner = descendants(condition).find(
    (node) => node.kind !== "parenthesized_expression" && node.named,
  );
  const sides = fingerprint(inner).split(/ [!=]==? /);
  const isConstant = names(inner).length === 0 && inner !== undefined && isPlain(inner);
  const compares = field(inner, "operator", "operators") ?? namedChildren(inner)[0];
  return sides.length === 2 && compares !== undefined && (sides[0] === sides[1] || isConstant);
}
