import { groupBy } from "../../../shared/protocol/group-by.ts";
import {
  annotations,
  calledNames,
  functionName,
  isFunction,
  statements,
} from "../../syntax/constructs.ts";
import { languageOf } from "../../syntax/languages.ts";
import { ancestors, descendants, type Node } from "../../syntax/node.ts";
import {
  fingerprint,
  isString,
  literals,
  names,
  stringValue,
  tokens,
} from "../../syntax/tokens.ts";
import { type Assertion, findAssertions } from "./assertions.ts";
import { type Check, checkOfAssertion, checkOfCode } from "./check.ts";
import { type Constants, constantsOf } from "./constants.ts";
import { DEFINITIONS, type Definition } from "./definitions.ts";
import { buildConstraints, markAt } from "./marks.ts";
import { findRows } from "./rows.ts";

/** A test, or something else that holds assertions: a group, a helper or the file itself. */
export interface Case {
  kind: "test" | "group" | "helper" | "file";
  path: string;
  line: number;
  name: string;
  /** The name, after those of the groups around the case. */
  fullName: string;
  /** The fingerprint of the body. */
  print: string;
  literals: string[];
  /** Those of the literals that only ever name a field of a record. */
  fields: string[];
  calls: string[];
  /** What keeps the case, or a group around it, from running or from failing. */
  marks: string[];
  isFocused: boolean;
  checks: Check[];
}

export const NEVER_CALLED = "a function that nothing calls";

const CALLED_BY_RUNNER = /^(set_?up|tear_?down|main$|TestMain$|init$|pytest_|__|Benchmark)/i;

/** `scopes` are the parts of the file that hold tests, if not all of it does. */
export function readSuite(
  path: string,
  root: Node,
  scopes: Node[] = [root],
  imported?: Constants,
): Case[] {
  const nodes = scopes.flatMap((scope) => descendants(scope));
  const constants = constantsOf(root, imported);
  const define = (node: Node) => DEFINITIONS[languageOf(path) ?? "javascript"](node, constants);
  const cases = new Map<Node, Case>();
  const file = newCase(path, root, "file", { name: "", marks: buildConstraints(root) });
  const around = (node: Node): Case[] => [
    ...ancestors(node).flatMap((outer) => cases.get(outer) ?? []),
    file,
  ];
  const ownerOf = (node: Node): Case => around(node)[0] ?? file;
  const isUncalled = uncalledIn(root);

  for (const node of nodes) {
    const definition = define(node);
    const name = isFunction(node) ? functionName(node) : undefined;
    const mark = definition === undefined ? markAt(node, constants) : undefined;
    // A skip in a hook, such as `setUp`, skips the tests beside it.
    if (mark !== undefined) around(node).find(isNoHook)?.marks.push(mark);
    if (definition !== undefined) {
      cases.set(node, newCase(path, node, definition.isGroup ? "group" : "test", definition));
    } else if (name !== undefined) {
      const marks = isUncalled(node, name) ? [NEVER_CALLED] : [];
      const body = node.children.at(-1);
      cases.set(node, newCase(path, node, "helper", { name, body, marks }));
    }
  }
  for (const assertion of assertionsIn(nodes, ownerOf)) {
    ownerOf(assertion.node).checks.push(checkOfAssertion(assertion));
  }
  for (const row of findRows(nodes)) ownerOf(row).checks.push(checkOfCode(row, "row"));
  markRedefined(cases, languageOf(path) === "python");

  const finished = [...cases].map(([node, each]) =>
    inherit(withRuns(each, define(node)?.body), around(node)),
  );
  return [file, ...finished];
}

const isNoHook = ({ kind, name }: Case): boolean => kind !== "helper" || !/set_?up/i.test(name);

function newCase(
  path: string,
  node: Node,
  kind: Case["kind"],
  {
    name,
    body,
    marks,
    isFocused = false,
  }: Pick<Definition, "name" | "marks"> & Partial<Definition>,
): Case {
  const own = kind === "group" ? undefined : body;
  return {
    kind,
    path,
    line: node.line,
    name,
    fullName: name,
    print: statements(own).map(fingerprint).join(" "),
    literals: literals(own),
    fields: fieldsIn(own),
    calls: calledNames(own),
    marks,
    isFocused,
    checks: [],
  };
}

function fieldsIn(body: Node | undefined): string[] {
  const texts = groupBy(tokens(body).filter(isString), stringValue);
  return [...texts].flatMap(([value, all]) =>
    all.every(({ role }) => role === "key") ? value : [],
  );
}

/** A call to a function that asserts is an assertion too. */
function assertionsIn(nodes: Node[], ownerOf: (node: Node) => Case): Assertion[] {
  const direct = findAssertions(nodes, new Set());
  const helpers = direct.map(({ node }) => ownerOf(node)).filter(({ kind }) => kind === "helper");
  if (helpers.length === 0) return direct;
  return findAssertions(nodes, new Set(helpers.map(({ name }) => name)));
}

function uncalledIn(root: Node): (node: Node, name: string) => boolean {
  const uses = new Map<string, number>();
  for (const name of names(root)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return (node, name) => {
    const isOffered =
      annotations(node).some(({ text }) => /fixture|Before|After|^pub/.test(text)) ||
      /^(pair|object|assignment_expression)$/.test(node.parent?.kind ?? "") ||
      node.text.startsWith("pub") ||
      ancestors(node).some(({ kind }) => kind === "export_statement");
    return (uses.get(name) ?? 0) < 2 && !isOffered && !CALLED_BY_RUNNER.test(name);
  };
}

/** In Python, a later definition of a name replaces the earlier one. */
function markRedefined(cases: Map<Node, Case>, isPython: boolean): void {
  const seen = new Map<string, Case>();
  for (const [node, each] of isPython ? cases : []) {
    const scope = ancestors(node).find((outer) => cases.has(outer))?.start;
    seen.get(`${scope} ${each.name}`)?.marks.push("a later definition of the same name");
    seen.set(`${scope} ${each.name}`, each);
  }
}

/** A test without assertions still checks that each of its statements runs. */
function withRuns(each: Case, body: Node | undefined): Case {
  if (each.kind !== "test" || each.checks.length > 0) return each;
  const runs = statements(body).filter((statement) => calledNames(statement).length > 0);
  return { ...each, checks: runs.map((statement) => checkOfCode(statement, "run")) };
}

function inherit(each: Case, around: Case[]): Case {
  const groups = around.filter(({ kind }) => kind === "group").map(({ name }) => name);
  // A helper runs for whichever test calls it.
  const inherited = each.kind === "helper" ? around.filter(({ kind }) => kind === "test") : around;
  return {
    ...each,
    fullName: [...groups.toReversed(), each.name].join(" "),
    marks: [...each.marks, ...inherited.flatMap(({ marks }) => marks)],
  };
}
