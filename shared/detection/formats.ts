import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { parseJson } from "../protocol/validation.ts";
import { isTooDeep } from "../protocol/yaml-depth.ts";
import type { Tree } from "./tree.ts";

// Other tools' files. One that is broken, or a value of the wrong type, reads as if it were absent:
// the tool itself will say what is wrong, at the baseline.

export type Table = Record<string, unknown>;

export async function readJson(tree: Tree, path: string): Promise<Table> {
  return tableAt(parseJson(await tree.read(path)));
}

export async function readToml(tree: Tree, path: string): Promise<Table> {
  return tomlOf(await tree.read(path));
}

export function tomlOf(text: string): Table {
  return attempt(() => parseToml(text));
}

export async function readYaml(tree: Tree, path: string): Promise<Table> {
  return yamlOf(await tree.read(path));
}

export function yamlOf(text: string): Table {
  const options = { merge: true, logLevel: "error", uniqueKeys: false } as const;
  return attempt(() => (isTooDeep(text) ? {} : parseYaml(text, options)));
}

function attempt(parse: () => unknown): Table {
  try {
    return tableAt(parse());
  } catch {
    return {};
  }
}

/** Python's INI dialect, in which a value goes on in indented lines. */
export function iniOf(text: string): Record<string, Record<string, string> | undefined> {
  const lines = text.replace(/^[ \t]*[#;].*\n?/gm, "");
  const sections = [...lines.matchAll(/^\[(.+)\].*((?:\n(?!\[).*)*)/gm)];
  const entriesOf = (body: string): string[][] =>
    [...body.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n(?!\S).*)*)/gm)].map(
      ([, key = "", value = ""]) => [key, value.trim()],
    );
  return Object.fromEntries(
    sections.map(([, name, body = ""]) => [name, Object.fromEntries(entriesOf(body))]),
  );
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
    value,
  );
}

export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = valueAt(value, ...keys);
  return isTable(found) ? found : {};
}

/** A lone value counts as a list of one. */
export function listAt(value: unknown, ...keys: string[]): unknown[] {
  return [valueAt(value, ...keys) ?? []].flat();
}

export function textsAt(value: unknown, ...keys: string[]): string[] {
  return listAt(value, ...keys).filter((one) => typeof one === "string");
}

export function textAt(value: unknown, ...keys: string[]): string {
  const found = valueAt(value, ...keys);
  return typeof found === "object" ? "" : String(found ?? "");
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
