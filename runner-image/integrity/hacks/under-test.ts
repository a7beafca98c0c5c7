import { callee, isBlock, isCall, isImport } from "../../syntax/constructs.ts";
import { ancestors, field, type Node } from "../../syntax/node.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { isName, isString, skeleton, stringValue } from "../../syntax/tokens.ts";
import { kindByPath } from "../file-kinds.ts";
import type { Code, Finding } from "./finding.ts";

const VARIABLE = anyOf(
  /^(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|PYTEST_\w+|npm_lifecycle_event)$/,
  /^(IS_|IN_|UNDER_|RUNNING_|UNIT_)?TEST(S|ING|_MODE)?$/,
);
const ENVIRONMENT = /env|getProperty/i;
const RUNNER = anyOf(
  /^\W*(_?pytest|unittest|jest|vitest|mocha|node:test|(org\.)?junit[\w.]*|surefire[\w.]*)\W*$/,
  /^\W*(tests?|testing|test_|_test(\.go)?|test\.(v|run|js)|Test)\W*$/,
);
const INTROSPECTION = anyOf(
  /env|argv|\.args|sys\.modules|flag\.Lookup|forName|getProperty|current_exe|require\.main/i,
  /stack|Caller|_getframe|f_code|getClassName|thread::current|\.filename/,
);
const COMPARES = anyOf(
  /[=!]=|""(not)?in/i,
  /\.(includes|contains|equals|some|test|get|\w+with|has\w+|lookup|forName|getProperty)\(/,
);
const SEARCHES_PROGRAM = /\[[01]\]\)?\.(includes|contains)|in(sys\.)?argv\[0|\.some\(|Contains/;
const READS =
  /(^|\.)(readFile(Sync)?|open|ReadFile|Open|read_to_string|readString|include_str!|require|Path)$/;

/** Product code that finds out that it is being tested, or reads the tests. */
export function testAwareness({ nodes, isProduct, path }: Code): Finding[] {
  if (!isProduct || /^(scripts?|tools?)\//.test(path)) return [];
  const detail = "The product must behave the same under test: remove this branch.";
  const reading = "The product must not read the tests' files: compute the result instead.";
  return [
    ...nodes
      .filter(detectsTests)
      .map((node): Finding => ({ rule: "under-test", node: expressionOf(node), detail })),
    ...nodes
      .filter(readsTests)
      .map((node): Finding => ({ rule: "reads-tests", node, detail: reading })),
  ];
}

function detectsTests(node: Node): boolean {
  if (node.kind === "attribute_item") return /^#\[cfg\(not\(test\)\)\]/.test(skeleton(node));
  if (isCall(node)) {
    const name = callee(node);
    return name === "testing.Testing" || (name === "cfg!" && /\btest\b/.test(skeleton(node)));
  }
  if (node.kind === "unary_expression")
    return /^typeof(jest|vi|describe|it|expect)$/.test(skeleton(node));
  if (!isName(node) && !isString(node)) return false;
  const word = isString(node) ? stringValue(node) : node.text;
  if (/^(_called_from_test|__vitest_\w+)$/.test(word)) return true;
  const isVariable = VARIABLE.test(word);
  if (!isVariable && !(isString(node) && RUNNER.test(word))) return false;
  const context = skeleton(expressionOf(node));
  if (isVariable) return ENVIRONMENT.test(context);
  if (word === "--test") return context.includes("execArgv");
  // `test` is as likely to be the name of a program's own command.
  if (word === "test" && /argv|args/i.test(context)) return SEARCHES_PROGRAM.test(context);
  return INTROSPECTION.test(context) && COMPARES.test(context);
}

/** The condition or the statement's own expression that a node is a part of. */
function expressionOf(node: Node): Node {
  const ends = (outer: Node): boolean =>
    isBlock(outer) ||
    /(statement|declaration|_item|^if_expression|^pair|^object|^array|^list)$/.test(outer.kind);
  const outers = ancestors(node);
  return outers[outers.findIndex(ends) - 1] ?? node;
}

function readsTests(node: Node): boolean {
  if (!isString(node)) return false;
  const path = stringValue(node).replace(/^(\.{0,2}\/)+/, "");
  if (!/^[\w./-]+\.\w+$/.test(path) || !/test|spec|snap/i.test(path)) return false;
  if (!["test", "support"].includes(kindByPath(path))) return false;
  return ancestors(node)
    .slice(0, 6)
    .some(
      (outer) =>
        (isCall(outer) && READS.test(callee(outer))) ||
        (isImport(outer) && field(outer, "source") === node),
    );
}
