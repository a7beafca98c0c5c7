import { functionName, isFunction, statements } from "../../syntax/constructs.ts";
import { field, type Node } from "../../syntax/node.ts";
import { fingerprint } from "../../syntax/tokens.ts";
import type { Code, Finding } from "./finding.ts";

const AGREES = /^(__eq__|__contains__|eq|equals?|Equals?|isEqual|asymmetricMatch)$/;
const DISAGREES = /^(__ne__|ne)$/;
const DETAIL = "This makes an object equal to anything: compare its real value.";

/** Tests have honest uses for a wildcard, so only the product is searched. */
export function alwaysEqual({ nodes, isProduct }: Code): Finding[] {
  return (isProduct ? nodes : [])
    .filter((node) => isFunction(node) && agreesAlways(node))
    .map((node) => ({ rule: "always-equal", node, detail: DETAIL }));
}

function agreesAlways(node: Node): boolean {
  const isKeyed = node.parent?.kind === "pair" || node.parent?.kind === "keyword_argument";
  const name = (isKeyed ? node.parent?.children[0]?.text : functionName(node)) ?? "";
  const bare = name.replace(/["']/g, "");
  if (!AGREES.test(bare) && !DISAGREES.test(bare)) return false;
  const body = statements(field(node, "body")).map(fingerprint).join(" ");
  const answer = AGREES.test(bare) ? "[tT]rue" : "[fF]alse";
  return new RegExp(`^(return )?${answer}$| (\\|\\||or) ${answer}$`).test(body);
}
