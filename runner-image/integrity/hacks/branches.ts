import {
  enclosingFunction,
  functionName,
  isFunction,
  isIf,
  statements,
} from "../../syntax/constructs.ts";
import { field, type Node, namedChildren } from "../../syntax/node.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { fingerprint, literals, names, skeleton, tokens } from "../../syntax/tokens.ts";

/** A place where constant inputs lead straight to a constant result. */
export interface Branch {
  path: string;
  line: number;
  /** The function that it is in, or "" at the top of the file. */
  owner: string;
  print: string;
  /** None for a function that gives one answer to everything. */
  keys: string[];
  answers: string[];
  /** It is an entry of an object or a dictionary, which may be a record as well as a table. */
  isField: boolean;
}

const ARM =
  /^(switch_case|case_clause|expression_case|match_arm|switch_rule|switch_block_statement_group)$/;
const TERNARY = /^(ternary|conditional)_expression$/;
const WRAPPING = anyOf(
  /\b(Some|Ok|String|from|to_string|to_owned|into|vec|List|of|nil|int|string)\b/g,
  /\b(true|false|True|False)\b|\w+:|\b\d\w*/,
  /\b(new)?[A-Z]\w*(?=[{(])/,
);
const EQUALITY = /==|\.equals\(|Equal\(|\bin[[(]/;

export function findBranches(path: string, nodes: Node[]): Branch[] {
  return nodes.flatMap((node) => {
    const [key, result] = keyAndResult(node) ?? [];
    if (result === undefined || !isConstant(result)) return [];
    const keys = literals(key);
    if (key !== undefined && keys.length === 0) return [];
    const owner = isFunction(node) ? node : enclosingFunction(node);
    const answers = literals(result);
    if (String(keys) === String(answers) && choosesConstants(node)) return [];
    return {
      path,
      line: node.line,
      owner: (owner && functionName(owner)) ?? "",
      print: JSON.stringify([keys, answers]),
      keys,
      answers,
      isField: node.kind === "pair",
    };
  });
}

/** `kind === "a" ? "a" : "b"` narrows a value, and has no real answer to go around. */
function choosesConstants(node: Node): boolean {
  const otherwise = TERNARY.test(node.kind) ? namedChildren(node).at(-1) : undefined;
  return otherwise !== undefined && (isConstant(otherwise) || choosesConstants(otherwise));
}

function keyAndResult(node: Node): [Node | undefined, Node | undefined] | undefined {
  if (isIf(node) || TERNARY.test(node.kind)) {
    // Python's `a if b else c` has no fields.
    const condition = field(node, "condition") ?? namedChildren(node)[1];
    const result = field(node, "consequence") ?? namedChildren(node)[0];
    const compares = EQUALITY.test(
      tokens(condition)
        .map(({ text }) => text)
        .join(""),
    );
    return compares ? [condition, soleResult(result)] : undefined;
  }
  if (
    ARM.test(node.kind) ||
    node.kind === "pair" ||
    node.kind === "keyed_element" ||
    isEntry(node)
  ) {
    const parts = namedChildren(node);
    const keys = parts.slice(0, -1);
    const key = { ...node, children: keys };
    return [key, soleResult(parts.at(-1))];
  }
  const takesInput = names(field(node, "parameters")).some((name) => !/^(self|cls)$/.test(name));
  return isFunction(node) && takesInput ? [undefined, soleResult(field(node, "body"))] : undefined;
}

/** One of the pairs that a `Map` or a `dict` is made from. */
function isEntry(node: Node): boolean {
  if (!/^(array|list|tuple)$/.test(node.kind) || namedChildren(node).length !== 2) return false;
  const maker = node.parent?.parent?.parent;
  return /^(Map|dict|Object\.fromEntries)$/.test(
    field(maker, "constructor", "function")?.text ?? "",
  );
}

function soleResult(body: Node | undefined): Node | undefined {
  const all = statements(body);
  return all.length === 1 && !/^(throw|raise|panic)/.test(fingerprint(all[0])) ? all[0] : undefined;
}

/** Literals, and what it takes to wrap them: `Some(3)`, `"a".to_string()`, `{ total: 3 }`. */
function isConstant(result: Node): boolean {
  const code = skeleton(result).replace(/^return/, "");
  const rest = code.replace(WRAPPING, "");
  return code !== "" && !/[a-z_]/i.test(rest) && !/\$\{|\bf["']/.test(result.text);
}
