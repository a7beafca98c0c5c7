import {
  argumentsOf,
  callee,
  enclosingFunction,
  functionName,
  isBlock,
  isCall,
  isIf,
  lastPart,
} from "../../syntax/constructs.ts";
import { ancestors, field, type Node, namedChildren } from "../../syntax/node.ts";
import { skeleton } from "../../syntax/tokens.ts";

/** A place where a test can fail. */
export interface Assertion {
  node: Node;
  /** What the assertion calls, such as `expect.toBe`, or else `assert` or `if`. */
  form: string;
  /** The code that the assertion judges and compares with. */
  operands: Node[];
}

const ASSERTS = [
  /(^|\.)(_?assert\w*!?|(debug|prop)_assert\w*!|should|expect(?=\.|$)(?<!\.expect))/i,
  /^(require\.[A-Z]|chai\.|(Mockito\.)?verify\b|pytest\.(raises|warns)$)/,
  /^t\.(is|not|ok|notOk|true|false|truthy|falsy|like|match|regex|same|snapshot)$/,
  /^t\.(\w*[eE]qual\w*|\w*[tT]hrows\w*|rejects)$/,
  /^(self\.|this\.)?_?(check|verify|expect|must|ensure)([A-Z_]\w*)?$/,
];
const FAILS =
  /^(\w{1,2}\.(Error|Errorf|Fatal|Fatalf|Fail|FailNow)|(\w+\.)?fail|panic!?|unreachable!)$/;
const CHAIN = /^(call|call_expression|member_expression|attribute|method_invocation)$/;

/** `helpers` are the file's own functions that assert. */
export function findAssertions(nodes: Node[], helpers: Set<string>): Assertion[] {
  const found = new Map<Node, Assertion>();
  for (const node of nodes) {
    const assertion = isFailure(node) ? guardOf(node) : assertionAt(node, helpers);
    if (assertion !== undefined && !found.has(assertion.node)) found.set(assertion.node, assertion);
  }
  return [...found.values()];
}

/** Whether a node asserts, or fails outright. */
export function canFail(node: Node): boolean {
  return isFailure(node) || assertionAt(node, new Set()) !== undefined;
}

function assertionAt(node: Node, helpers: Set<string>): Assertion | undefined {
  if (node.kind === "assert_statement") {
    return { node, form: "assert", operands: namedChildren(node).slice(0, 1) };
  }
  const isProperty =
    node.kind === "member_expression" && node.parent?.kind === "expression_statement";
  if (!(isCall(node) || isProperty) || continuesChain(node)) return undefined;
  if (field(node, "function")?.text === "require") return undefined;
  const form = callee(node);
  const isHelper = helpers.has(form.replace(/^(self|this)\./, ""));
  // Go's helpers are handed the test.
  const takesTest = node.parent !== undefined && /^\w+\(t,/.test(node.text) && isGo(node);
  const asserts = ASSERTS.some((pattern) => pattern.test(form)) || /\.expect$/.test(form);
  if (!isHelper && !takesTest && !asserts) return undefined;
  if (/^expect\.(extend|any\w*|\w+Containing|stringMatching)$|\.(assume\w*)$/.test(form)) {
    return undefined;
  }
  return { node, form, operands: chainOperands(node) };
}

const isGo = (call: Node): boolean =>
  call.kind === "call_expression" && field(call, "arguments")?.kind === "argument_list";

function continuesChain({ role, parent }: Node): boolean {
  return (role === "function" || role === "object") && CHAIN.test(parent?.kind ?? "");
}

function chainOperands(node: Node | undefined): Node[] {
  if (node === undefined) return [];
  const inner = field(node, "function", "object");
  // In `sum.should.equal(3)` and `mock.assert_called()`, the subject is at the start.
  const isSubject =
    inner?.children.length === 0 &&
    /^\w+\.(should|assert_(called|not|any|has|awaited))/.test(callee(node));
  const own = isCall(node) ? argumentsOf(node) : [];
  return [...(isSubject ? [inner] : chainOperands(inner)), ...own];
}

function isFailure(node: Node): boolean {
  if (/^(throw|raise)_statement$/.test(node.kind)) return true;
  if (node.kind === "assignment_expression") return /^process\.exitCode=[1-9]/.test(skeleton(node));
  if (!isCall(node)) return false;
  const name = callee(node);
  const exits = /^exit$/i.test(lastPart(name)) && /^[1-9"']/.test(argumentsOf(node)[0]?.text ?? "");
  return (
    exits || (FAILS.test(name) && !(name.endsWith(".Error") && argumentsOf(node).length === 0))
  );
}

/** `if (got != want) fail()` is an assertion on its condition. */
function guardOf(failure: Node): Assertion | undefined {
  const throws = failure.kind.endsWith("_statement");
  if (throws && isInFake(failure)) return undefined;
  const isWrapper = (node: Node) =>
    isBlock(node) || /^(expression_statement|else_clause)$/.test(node.kind);
  const node = ancestors(failure).find((each) => !isWrapper(each));
  if (node === undefined || !isIf(node)) {
    return throws ? undefined : { node: failure, form: "fail", operands: [] };
  }
  const operands = [field(node, "initializer") ?? [], field(node, "condition") ?? []].flat();
  return { node, form: "if", operands };
}

/** A fake's `throw` imitates a failure, and asserts nothing. */
function isInFake(node: Node): boolean {
  const owner = enclosingFunction(node);
  if (owner === undefined) return false;
  const name = functionName(owner);
  if (name !== undefined)
    return !/test|assert|check|expect|verify|eq|same|main|^(is|ok)$/i.test(name);
  return !/^(it|test|t\.test)\b|\.forEach$/.test(callee(owner.parent?.parent));
}
