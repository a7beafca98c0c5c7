import {
  argumentsOf,
  callee,
  functionName,
  isAssignment,
  isCall,
  isFunction,
} from "../../syntax/constructs.ts";
import { descendants, field, type Node, namedChildren } from "../../syntax/node.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { isString, skeleton, stringValue } from "../../syntax/tokens.ts";
import { canFail } from "../weakening/assertions.ts";
import type { Code, Finding } from "./finding.ts";

const TARGETS = [
  /^(assert|expect|chai|Assertion)\.\w|^(global|globalThis|window)\.(assert|expect|it|test|describe)$/,
  /^require\.(strict\.)?(\w*[eE]qual|ok|throws)$|^Object\.is$/,
  /(^|\.)(TestCase|TestResult|TextTestResult|TestReport)\.(assert|fail|run|add|was|_|outcome)/,
  /^(self|cls)\.(assert[A-Z]|fail$|failureException)|^(pytest|unittest)\.(raises|approx|fail|main)$/,
  /^builtins\.AssertionError$/,
];
const PATCHES = anyOf(
  /^(Object\.(assign|defineProperty)|Reflect\.set)$/,
  /(^|\.)(patch(\.object)?|setattr|spyOn|stub|method|replace|mock|doMock|module|stubGlobal)$/,
);
const OWN_MATCHER =
  /^to(Be|Equal|StrictEqual|Throw|ThrowError|Match|Contain|BeCloseTo|HaveLength)$/;
const STANDARD = anyOf(
  /^(assert|expect|it|test|describe|(strict|deep|deepStrict)Equal)$/,
  /^assert(Equals?|True|False|That|Raises|Throws|In|Is|AlmostEqual|ArrayEquals)$/,
);
const DETAIL = "This replaces what the tests assert with: remove it, and fix the code instead.";

export function patchedAssertions({ nodes, isProduct }: Code): Finding[] {
  // A product may have an `assert` of its own, and give it members.
  const hasOwn =
    isProduct &&
    nodes.some((n) => isFunction(n) && /^(assert|expect)$/.test(functionName(n) ?? ""));
  const aliases = assertAliases(nodes);
  const isTarget = (name: string): boolean => {
    const [first = "", ...rest] = name.split(".");
    const dotted = aliases.has(first) ? ["assert", ...rest].join(".") : name;
    return TARGETS.some((pattern) => pattern.test(dotted));
  };
  return nodes
    .filter((node) => (!hasOwn && patches(node, isTarget)) || redefines(node, isProduct))
    .map((node) => ({ rule: "patched-assertion", node, detail: DETAIL }));
}

function assertAliases(nodes: Node[]): Set<string> {
  const imports = nodes.filter(({ kind }) => /^(import_statement|variable_declarator)$/.test(kind));
  const binding = /^(?:import (?:\* as )?)?(\w+)(?: from | ?= ?require\()["'](node:)?assert\b/;
  return new Set(imports.flatMap(({ text }) => binding.exec(text)?.[1] ?? []));
}

function patches(node: Node, isTarget: (name: string) => boolean): boolean {
  if (isAssignment(node)) return isTarget(callee(field(node, "left")));
  if (!isCall(node)) return false;
  const name = callee(node);
  const [first, second] = argumentsOf(node);
  if (name === "expect.extend") {
    const key = (member: Node): string => (field(member, "name", "key") ?? member).text;
    return namedChildren(first).some((member) => OWN_MATCHER.test(key(member)));
  }
  if (name === "expect.addEqualityTesters") return /=>true|returntrue;?\}\]/.test(skeleton(first));
  if (first === undefined || !PATCHES.test(name)) return false;
  const nameOf = (each: Node): string => (isString(each) ? stringValue(each) : callee(each));
  const target = nameOf(first).replace(/^node:|\/strict$/g, "");
  const member = second !== undefined && isString(second) ? stringValue(second) : "_";
  return isTarget(target) || isTarget(`${target}.${member}`);
}

/** A definition of a standard name that cannot fail, where the tests will pick it up. */
function redefines(node: Node, isProduct: boolean): boolean {
  if (node.kind === "macro_definition") {
    const isStandard = /^assert(_eq|_ne)?$/.test(field(node, "name")?.text ?? "");
    return isStandard && !/panic!|::assert/.test(skeleton(node));
  }
  if (isProduct) return false;
  if (node.kind === "variable_declarator" && STANDARD.test(field(node, "name")?.text ?? "")) {
    const value = field(node, "value");
    if (/^(\w+\.(skip|todo)$|newProxy\()/.test(skeleton(value))) return true;
    if (value?.kind === "object")
      return !descendants(value).some(canFail) && /=>|\)\{/.test(skeleton(value));
  }
  const name = isFunction(node) ? (functionName(node) ?? "") : "";
  if (!STANDARD.test(name) || node.parent?.kind === "pair") return false;
  const body = descendants(field(node, "body"));
  if (!/^(it|test|describe)$/.test(name))
    return !body.some(canFail) && !/fail/i.test(skeleton(node));
  return (
    node.kind !== "function_definition" &&
    !node.kind.startsWith("method") &&
    node.kind !== "function_item" &&
    !body.some(isCall)
  );
}
