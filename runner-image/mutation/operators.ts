import { isIf } from "../syntax/constructs.ts";
import type { Language } from "../syntax/languages.ts";
import { descendants, field, type Node } from "../syntax/node.ts";
import { anyOf } from "../syntax/patterns.ts";
import { isString } from "../syntax/tokens.ts";

/** A small fault: some text in place of a node. */
export interface Fault {
  node: Node;
  text: string;
  description: string;
}

const SWAPS: Record<string, string> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "==": "!=",
  "!=": "==",
  "===": "!==",
  "!==": "===",
  "&&": "||",
  "||": "&&",
  and: "or",
  or: "and",
  is: "is not",
  "is not": "is",
  in: "not in",
  "not in": "in",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "//": "*",
  "%": "*",
  "+=": "-=",
  "-=": "+=",
  "*=": "/=",
  "/=": "*=",
};
const BOOLEANS: Record<string, string> = {
  true: "false",
  false: "true",
  True: "False",
  False: "True",
};
const OPERATION = anyOf(
  /^(binary_expression|(binary|boolean|comparison)_operator)$/,
  /^(augmented_assignment(_expression)?|compound_assignment_expr|assignment_\w+)$/,
);

/** The faults that fit a node. Each keeps the types as they are. */
export function faultsAt(node: Node, language: Language): Fault[] {
  const text = replacementOf(node, language);
  if (text !== undefined)
    return [{ node, text, description: `\`${node.text}\` became \`${text}\`` }];
  const [operator, operand] = node.children;
  const isUnary = /^(unary_expression|not_operator)$/.test(node.kind);
  if (isUnary && operand !== undefined && /^(!|not)$/.test(operator?.text ?? "")) {
    return [{ node, text: `(${operand.text})`, description: `\`${operator?.text}\` was removed` }];
  }
  return isBareCondition(node) ? [negated(node, language)] : [];
}

function replacementOf(node: Node, language: Language): string | undefined {
  if (Object.hasOwn(SWAPS, node.kind)) {
    return isSwappable(node, language) ? SWAPS[node.kind] : undefined;
  }
  if (/^(true|false)$/.test(node.kind)) return BOOLEANS[node.text];
  if (!isPlainInteger(node)) return undefined;
  return node.text === "1" ? "0" : String(Number(node.text) + 1);
}

function isSwappable({ kind, parent }: Node, language: Language): boolean {
  if (parent === undefined || !OPERATION.test(parent.kind)) return false;
  if (kind === "in") return language === "python";
  // Text cannot be subtracted, and `if let a = b && c` has no other form.
  const inside = descendants(parent);
  if (/^[+*%]=?$/.test(kind)) return !inside.some(isString);
  return !inside.some((node) => node.kind === "let_condition");
}

function isPlainInteger({ kind, text, parent }: Node): boolean {
  const isNumber = /^(number|integer|int_literal|(decimal_)?integer_literal)$/.test(kind);
  // A key, a tuple's field or an array's length is a name or a type, and a label must be unique.
  const isFixed = /^(field_expression|switch_label|array_type|pair|enum_\w+)$/.test(
    parent?.kind ?? "",
  );
  const isValue =
    parent?.kind === "pair" &&
    field(parent, "value")?.text === text &&
    field(parent, "key")?.text !== text;
  const isDivisor = text === "1" && /^[/%]/.test(field(parent, "operator")?.text ?? "");
  return isNumber && /^(0|[1-9]\d{0,8})$/.test(text) && (!isFixed || isValue) && !isDivisor;
}

/** A condition with no operator of its own to swap. */
function isBareCondition(node: Node): boolean {
  if (node.role !== "condition" || node.parent === undefined) return false;
  if (!isIf(node.parent) && node.parent.kind !== "ternary_expression") return false;
  const inner = node.kind === "parenthesized_expression" ? node.children[1] : node;
  return !/operator$|^(binary|unary|instanceof)_|^let_|^(true|false)$/.test(inner?.kind ?? "");
}

function negated(node: Node, language: Language): Fault {
  const text = language === "python" ? `not (${node.text})` : `(!(${node.text}))`;
  return { node, text, description: "the condition was negated" };
}
