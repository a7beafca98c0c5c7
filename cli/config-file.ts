import { resolve } from "node:path";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Settings } from "../shared/protocol/config.ts";
import { readTextFile } from "./decode.ts";
import { UsageError } from "./errors.ts";

/** JSON as people write it: with comments and trailing commas, or empty. */
export async function readConfigFile(cwd: string, file: string): Promise<Settings> {
  const text = await readTextFile(resolve(cwd, file), file);
  try {
    return parseSettings(file, text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UsageError(`${file} is nested too deeply to be a configuration. Check the path.`);
  }
}

function parseSettings(file: string, text: string): Settings {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0] !== undefined) throw new UsageError(describeSyntaxError(file, text, errors[0]));
  if (tree === undefined) return {};
  if (tree.type !== "object") {
    throw new UsageError(`${file} must hold one JSON object, such as { "concurrency": 3 }.`);
  }
  return getNodeValue(tree);
}

function describeSyntaxError(file: string, text: string, { error, offset }: ParseError): string {
  const before = text.slice(0, offset).split(/\r\n|\r|\n/);
  const column = (before.at(-1)?.length ?? 0) + 1;
  const problem = printParseErrorCode(error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();
  const found = JSON.stringify(/^.{0,30}/.exec(text.slice(offset))?.[0]);
  return `${file}:${before.length}:${column} is not valid JSON: ${problem} at ${found}. Mend it, and try again.`;
}
