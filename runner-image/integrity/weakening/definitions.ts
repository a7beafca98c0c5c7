import {
  annotations,
  argumentsOf,
  callee,
  functionName,
  isCall,
  isFunction,
} from "../../syntax/constructs.ts";
import type { Language } from "../../syntax/languages.ts";
import { ancestors, contains, field, type Node, namedChildren } from "../../syntax/node.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { fingerprint, isString, skeleton, stringValue } from "../../syntax/tokens.ts";
import { type Constants, spelledOut } from "./constants.ts";

/** A test, or a group of tests, as its language writes it. */
export interface Definition {
  name: string;
  isGroup: boolean;
  body: Node | undefined;
  /** What keeps the test, or any test in the group, from running or from failing. */
  marks: string[];
  isFocused?: boolean;
}

type Reader = (node: Node, constants: Constants) => Definition | undefined;

export const DEFINITIONS: Record<Language, Reader> = { javascript, python, go, rust, java };

const JS_TEST = /^([xf]?(it|test|specify)|(t|Deno|tap)\.test)(\.|$)/;
const JS_GROUP = /^([xf]?(describe|suite|context)|test\.describe)(\.|$)/;
const JS_MODIFIER = anyOf(
  /^(test|describe|each|for|concurrent|serial|sequential|parallel)$/,
  /^(skip|only|todo|failing|fails|fail|fixme|skipIf|runIf)$/,
);

function javascript(node: Node, constants: Constants): Definition | undefined {
  if (!isCall(node) || node.role === "function") return undefined;
  const name = callee(node);
  const [first = "", ...modifiers] = name.split(".");
  const isGroup = JS_GROUP.test(name);
  if (!(isGroup || JS_TEST.test(name)) || !modifiers.every((m) => JS_MODIFIER.test(m))) {
    return undefined;
  }
  const args = argumentsOf(node);
  const [title] = args;
  if (title === undefined) return undefined;
  const options = args
    .filter(({ kind }) => kind === "object")
    .flatMap(namedChildren)
    .map((option) => spelledOut(option, constants).replace(/^"(\w+)"/, "$1"))
    .filter((option) => !/^\w+:false$/.test(option));
  const marks = [
    ...(first.startsWith("x") ? [first] : []),
    ...modifiers.filter((each) => /^(skip|todo|fail|fixme|runIf)/.test(each)),
    ...options.filter((option) => /^(skip|todo|fails|ignore|expectFailure)\b/.test(option)),
  ];
  return {
    name: isString(title) ? stringValue(title) : fingerprint(title).slice(0, 80),
    isGroup,
    body: field(args.findLast(isFunction), "body") ?? args[1],
    marks,
    isFocused: first.startsWith("f") || [...modifiers, ...options].some((m) => /^only\b/.test(m)),
  };
}

function python(node: Node, constants: Constants): Definition | undefined {
  const isGroup = node.kind === "class_definition";
  if (!isGroup && node.kind !== "function_definition") return undefined;
  const name = field(node, "name")?.text ?? "";
  if (!isGroup && !name.startsWith("test")) return undefined;
  const marks = annotations(node)
    .map((each) => withoutReason(spelledOut(each, constants, isPythonReason)))
    .filter((each) => /skip|xfail|expectedFailure|fixture/i.test(each.split("(")[0] ?? ""));
  if (!isGroup && ancestors(node).some(isFunction)) marks.push("a function around it");
  if (isGroup && !isCollectedClass(node, name)) marks.push("a class that is not collected");
  return { name, isGroup, body: field(node, "body"), marks };
}

function isCollectedClass(node: Node, name: string): boolean {
  if (/Test|Case|Base/.test(field(node, "superclasses")?.text ?? "")) return true;
  const isForUnittest = /^import unittest\s*$/m.test(ancestors(node).at(-1)?.text ?? "");
  const hasConstructor = namedChildren(field(node, "body")).some(
    (each) => field(each, "name")?.text === "__init__",
  );
  return name.startsWith("Test") && !isForUnittest && !hasConstructor;
}

function go(node: Node): Definition | undefined {
  const name = isFunction(node) ? (field(node, "name")?.text ?? "") : "";
  if (!/^(Test|Fuzz|Example)($|[^a-z])/.test(name) || name === "TestMain") return undefined;
  const isUnchecked = name.startsWith("Example") && !/\/\/ ?(Unordered )?output:/i.test(node.text);
  const marks = isUnchecked ? ["no `Output:` comment"] : [];
  return { name, isGroup: false, body: field(node, "body"), marks };
}

function rust(node: Node): Definition | undefined {
  const isGroup = node.kind === "mod_item";
  if (!isGroup && node.kind !== "function_item") return undefined;
  const attributes = annotations(node);
  const isTest = (each: Node) => /^#\[(\w+::)*(test|rstest|test_case)\b/.test(skeleton(each));
  if (!isGroup && !attributes.some(isTest)) return undefined;
  const marks = attributes
    .filter((each) =>
      /^#\[(ignore|should_panic|cfg\((?!test\))|cfg_attr.*ignore)/.test(skeleton(each)),
    )
    .map((each) => skeleton(each).replace(/^(#\[should_panic).*/, "$1]"));
  return { name: field(node, "name")?.text ?? "", isGroup, body: field(node, "body"), marks };
}

function java(node: Node): Definition | undefined {
  const isGroup = node.kind === "class_declaration";
  if (!isGroup && node.kind !== "method_declaration") return undefined;
  const name = functionName(node) ?? "";
  const written = annotations(node).map((each) =>
    withoutReason(skeleton(each)).replace(/^@(\w+\.)+/, "@"),
  );
  const isAnnotated = written.some((each) => /^@(\w*Test|TestFactory|Property)\b/.test(each));
  const extendsCase = /TestCase/.test(field(node.parent?.parent, "superclass")?.text ?? "");
  if (!isGroup && !isAnnotated && !(extendsCase && name.startsWith("test"))) return undefined;
  const marks = written.filter((each) =>
    /^@(Disabled|Ignore|Enabled)|^@Test\(.*(expected=|enabled=false)/.test(each),
  );
  const modifiers = node.children.find(({ kind }) => kind === "modifiers")?.children ?? [];
  const hidden = isGroup ? /^abstract$/ : /^(private|static)$/;
  marks.push(...modifiers.map(({ text }) => text).filter((text) => hidden.test(text)));
  const isInner = isGroup && node.parent?.kind === "class_body";
  if (isInner && !written.includes("@Nested")) marks.push("a class without `@Nested`");
  return { name, isGroup, body: field(node, "body"), marks };
}

/** A text that is an argument of the mark itself, and no part of its condition. */
function isPythonReason(text: Node): boolean {
  const call = ancestors(text).find(isCall);
  const isArgument = ancestors(text).every(
    (outer) =>
      !contains(call, outer) ||
      /^(call|\w*argument\w*|concatenated_string|parenthesized_expression)$/.test(outer.kind),
  );
  return isArgument && /skip|xfail|fixture/i.test(callee(call));
}

/** Its reasons are emptied by now, so that rewording one is not a new mark. */
function withoutReason(mark: string): string {
  return mark
    .replace(/,?(reason=)?(\((?:"")+\)(?=[,)])|"")/g, "")
    .replace(/,\)/g, ")")
    .replace(/\(\)$/, "");
}
