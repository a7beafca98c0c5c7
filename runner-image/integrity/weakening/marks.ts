import { callee, isAssignment, isCall, isIf } from "../../syntax/constructs.ts";
import { ancestors, field, type Node } from "../../syntax/node.ts";
import { skeleton } from "../../syntax/tokens.ts";
import { type Constants, spelledOut } from "./constants.ts";

const SKIPS = [
  /^(t|this|ctx|context|test)\.(skip|todo|fixme)$|^(pending|skip)$/,
  /^(pytest\.)?(skip|xfail|importorskip)$|^self\.skipTest$/,
  /^\w{1,2}(\.T)?\.Skip(f|Now)?$/,
  /^((\w+\.)*(Assume|Assumptions)\.)?(assum(e|ing)[A-Z]\w*)$|^Assumptions\.abort$/,
];

/** A statement that skips the test, the group or the file that it is in. */
export function markAt(node: Node, constants: Constants): string | undefined {
  if (node.kind === "inner_attribute_item") {
    return /^#!\[cfg\((?!test\))/.test(skeleton(node)) ? skeleton(node) : undefined;
  }
  if (isAssignment(node)) {
    const code = skeleton(node);
    const skips = /^pytestmark=.*(skip|xfail)|^(\w+\.)?__test__=False|^test\w*=None/.test(code);
    return skips ? code : undefined;
  }
  if (node.kind === "delete_statement")
    return /^del\s+[tT]est/.test(node.text) ? node.text : undefined;
  if (node.kind === "function_definition") {
    return field(node, "name")?.text === "load_tests" ? "load_tests" : undefined;
  }
  if (!isCall(node)) return undefined;
  const name = callee(node);
  if (!SKIPS.some((pattern) => pattern.test(name)) && !name.endsWith("SkipTest")) return undefined;
  const condition = spelledOut(field(ancestors(node).find(isIf), "condition"), constants);
  return `${name}${condition === "" ? "" : ` if ${condition}`}`;
}

/** Go's build constraints are the one kind of comment that counts. */
export function buildConstraints(root: Node): string[] {
  const clause = root.children.find(({ kind }) => kind === "package_clause");
  const header = root.text.slice(0, (clause?.start ?? root.start) - root.start);
  return [...header.matchAll(/^\/\/(?:go:build| ?\+build) (.*\S)/gm)].map(
    ([, tags]) => `//go:build ${tags}`,
  );
}
