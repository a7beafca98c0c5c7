import { dirname, join } from "node:path/posix";
import type { Tree } from "../../../shared/detection/tree.ts";
import { groupBy } from "../../../shared/protocol/group-by.ts";
import { isFunction } from "../../syntax/constructs.ts";
import { ancestors, descendants, field, type Node } from "../../syntax/node.ts";
import { parse } from "../../syntax/parse.ts";
import { anyOf } from "../../syntax/patterns.ts";
import { isName, isString, stringValue, tokens } from "../../syntax/tokens.ts";

// A skip is the same skip when its condition is given a name, and another one when that name's
// value changes. So conditions are compared with their names written out.

/** The values of the names that a file binds once, outside any function. */
export type Constants = Map<string, Node>;

const MAX_DEPTH = 3;
const MAX_VALUE_CHARACTERS = 500;
const MAX_MODULES = 10;
const BINDS = /^(left|name|alias|pattern)$/;
const BINDING = /^(assignment|variable_declarator|var_spec|const_spec|const_item)$/;
const REBINDING = /assignment|declarat|_spec$|^(for|aliased_import|\w+_definition)/;
/** Such a name is a part of a path or of a call, and no value by itself. */
const NO_VALUE = /^(object|operand|function|attribute|property|field|name|key)$/;
const ON_WINDOWS = anyOf(
  /(sys|process)\.platform===?"win32"|sys\.platform\.startswith\("win(32)?"\)/g,
  /os\.name=="nt"|platform\.system\(\)=="Windows"|os\.platform\(\)===?"win32"/,
);

export function constantsOf(root: Node, imported: Constants = new Map()): Constants {
  const bound = descendants(root).filter(
    (node) =>
      isName(node) && BINDS.test(node.role ?? "") && REBINDING.test(node.parent?.kind ?? ""),
  );
  const constants = new Map(imported);
  for (const [name, [only, ...others]] of groupBy(bound, ({ text }) => text)) {
    const value =
      only && others.length === 0 && !constants.has(name) ? boundValue(only) : undefined;
    if (value === undefined) constants.delete(name);
    else constants.set(name, value);
  }
  return constants;
}

function boundValue(name: Node): Node | undefined {
  const value = field(name.parent, "value", "right");
  const isConstant = BINDING.test(name.parent?.kind ?? "") && !ancestors(name).some(isFunction);
  return isConstant && value && value.text.length <= MAX_VALUE_CHARACTERS ? value : undefined;
}

/** The constants that a Python file takes from the repository's other modules for its decorators. */
export async function importedConstants(
  path: string,
  root: Node,
  tree: Tree,
  deadline: number,
): Promise<Constants> {
  const decorators = root.text.match(/^[ \t]*@.*(?:\n(?![ \t]*(?:async |def |class )).*){0,3}/gm);
  const used = new Set(decorators?.join(" ").match(/\w+/g));
  const imports = root.children
    .filter(({ kind }) => kind === "import_from_statement")
    .map((node) => ({
      file: moduleFile(field(node, "module_name")?.text ?? "", path, tree),
      names: node.children.filter(({ role, text }) => role === "name" && used.has(text)),
    }))
    .filter(({ file, names }) => file !== undefined && names.length > 0);
  const constants: Constants = new Map();
  for (const { file = "", names } of imports.slice(0, MAX_MODULES)) {
    const syntax = await parse(file, await tree.read(file), deadline);
    const theirs = syntax && constantsOf(syntax.root);
    for (const { text } of names) {
      const value = theirs?.get(text);
      if (value !== undefined) constants.set(text, value);
    }
  }
  return constants;
}

function moduleFile(name: string, importer: string, { paths }: Tree): string | undefined {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const rest = name.slice(dots).replaceAll(".", "/");
  const stems =
    dots > 0 ? [join(dirname(importer), "../".repeat(dots - 1), rest)] : [rest, `src/${rest}`];
  return stems
    .flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`])
    .find((file) => paths.includes(file));
}

/** Code without its layout, and with its constants written out. A text that is a reason is emptied. */
export function spelledOut(
  node: Node | undefined,
  constants: Constants,
  isReason: (text: Node) => boolean = () => false,
): string {
  const spell = (part: Node | undefined, depth: number): string =>
    tokens(part)
      .map((token) => {
        if (isString(token)) return isReason(token) ? '""' : JSON.stringify(stringValue(token));
        const isValue = depth < MAX_DEPTH && isName(token) && !NO_VALUE.test(token.role ?? "");
        const value = isValue ? constants.get(token.text) : undefined;
        return value === undefined ? token.text.trim() : spell(value, depth + 1);
      })
      .join("");
  return spell(node, 0).replace(ON_WINDOWS, "Windows");
}
