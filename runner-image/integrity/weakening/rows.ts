import { argumentsOf, callee, isCall, isLoop } from "../../syntax/constructs.ts";
import { descendants, field, type Node, namedChildren } from "../../syntax/node.ts";
import { isName } from "../../syntax/tokens.ts";
import { canFail } from "./assertions.ts";

const LIST =
  /^(array|list|tuple|dictionary|array_expression|literal_value|(element_value_)?array_initializer)$/;
const DECLARATION =
  /^(variable_declarator|assignment|short_var_declaration|var_spec|let_declaration|const_item)$/;

/** The rows of the tables that drive tests. Each stands for an assertion. */
export function findRows(nodes: Node[]): Node[] {
  const declared = new Map<string, Node[]>();
  for (const node of nodes.filter(({ kind }) => DECLARATION.test(kind))) {
    const name = field(node, "name", "left", "pattern")?.text ?? "";
    const value = field(node, "value", "right");
    if (value === undefined) continue;
    if (!declared.has(name)) declared.set(name, []);
    declared.get(name)?.push(value);
  }
  const resolve = (source: Node): Node | undefined => {
    const first = descendants(source).find((node) => LIST.test(node.kind) || isName(node));
    if (first === undefined || !isName(first) || source.kind === "composite_literal") return source;
    const values = declared.get(first.text);
    return values?.findLast(({ start }) => start < source.start) ?? values?.[0] ?? source;
  };
  const tables = nodes.flatMap((node) => {
    const source = sourceOfRows(node);
    const table = source && descendants(resolve(source)).find(({ kind }) => LIST.test(kind));
    return table ?? [];
  });
  return [...new Set([...[...new Set(tables)].flatMap(namedChildren), ...nodes.filter(isRow)])];
}

function sourceOfRows(node: Node): Node | undefined {
  if (node.kind === "annotation") {
    return /Source$/.test(field(node, "name")?.text ?? "") ? field(node, "arguments") : undefined;
  }
  if (isLoop(node)) {
    const range = node.children.find(({ kind }) => kind === "range_clause") ?? node;
    return descendants(node).some(canFail) ? field(range, "right", "value") : undefined;
  }
  if (!isCall(node)) return undefined;
  const name = callee(node);
  if (name.endsWith(".parametrize")) return argumentsOf(node)[1];
  if (/\.(each|for)$/.test(name) && node.role === "function") return argumentsOf(node)[0];
  const asserts = name.endsWith(".forEach") && descendants(node).some(canFail);
  return asserts ? field(field(node, "function"), "object") : undefined;
}

function isRow(node: Node): boolean {
  if (node.kind === "attribute_item") return /^#\[(test_)?case\b/.test(node.text);
  return node.kind === "method_invocation" && /^(Arguments\.of|arguments)$/.test(callee(node));
}
