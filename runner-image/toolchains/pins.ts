import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import * as z from "zod";
import { textAt, tomlOf } from "../../shared/detection/formats.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import { describeError, firstLine } from "../../shared/protocol/text.ts";
import { explainInvalid } from "../../shared/protocol/validation.ts";
import { newestFirst } from "./versions.ts";
import type { Want } from "./want.ts";

export class UnreadablePin extends Error {}

type Read = (text: string) => Want[];

/** The other names by which asdf and mise know a tool. */
const ALIASES = new Map(Object.entries({ nodejs: "node", golang: "go", mvn: "maven" }));

/** It does not start on an older one. */
const NODE_OF_PNPM_11 = "22.13";

/** TOML would take a bare 3.10 for 3.1. */
const Version = z.union([z.string().min(1), z.int().transform(String)]);
const Entry = z.union([
  Version.transform((version) => ({ version })),
  z.looseObject({ version: Version }),
]);
const Entries = z.union([Entry, z.array(Entry)], { error: 'give a version in quotes, as "3.10"' });
const MiseFile = z.object({
  tools: z.record(z.string(), Entries).default({}),
});
const RustFile = z.object({
  toolchain: z.object({
    channel: z.string().min(1).default("stable"),
    components: z.array(z.string()).optional(),
    targets: z.array(z.string()).optional(),
  }),
});
const PyProject = z.object({ project: z.object({ "requires-python": z.string() }) });

/** Of two files that name one tool, the earlier stands. */
const FILES: Record<string, Read> = {
  "mise.toml": fromMise,
  ".mise.toml": fromMise,
  ".config/mise.toml": fromMise,
  ".config/mise/config.toml": fromMise,
  ".tool-versions": (text) =>
    linesOf(text).flatMap(([tool, version]) => (tool && version ? { tool, version } : [])),
  ".nvmrc": plain("node"),
  ".node-version": plain("node"),
  ".python-version": plain("python"),
  ".java-version": plain("java"),
  "rust-toolchain": (text) => (text.includes("[toolchain]") ? fromRust : plain("rust"))(text),
  "rust-toolchain.toml": fromRust,
  "go.work": fromGo,
  "go.mod": fromGo,
  "package.json": fromPackage,
  Pipfile: fromPipfile,
  "pyproject.toml": fromPyProject,
};

/** Of a project's folder and those above it, the nearest stands. Of two projects, the first. */
export async function readPins(tree: Tree, projects: string[]): Promise<Want[]> {
  const folders = new Set(
    projects.flatMap((project) => {
      const names = project.split("/").filter(Boolean);
      return ["", ...names.map((_, at) => `${names.slice(0, at + 1).join("/")}/`)].reverse();
    }),
  );
  const committed = new Set(tree.paths);
  const pins: Want[] = [];
  for (const folder of folders) {
    for (const [name, read] of Object.entries(FILES)) {
      const file = folder + name;
      if (committed.has(file)) pins.push(...pinsIn(file, await tree.read(file), read));
    }
  }
  // A lower bound yields to a version that is named anywhere.
  const isBound = ({ version }: Want): number => Number(version?.startsWith(">="));
  pins.sort((a, b) => isBound(a) - isBound(b));
  return pins.filter((pin) => pins.find(({ tool }) => tool === pin.tool) === pin);
}

function pinsIn(file: string, text: string, read: Read): Want[] {
  try {
    // No version manager reads what PowerShell's `>` writes.
    if (text.includes("\0")) throw new Error("it seems to be UTF-16. Save it as UTF-8");
    const pins = read(text.replace(/^\uFEFF/, ""));
    return pins.map((pin) => ({ ...pin, tool: ALIASES.get(pin.tool) ?? pin.tool, file }));
  } catch (error) {
    throw new UnreadablePin(`${file} cannot be read: ${explain(error)}`);
  }
}

function explain(error: unknown): string {
  if (error instanceof z.ZodError) return explainInvalid(error);
  const line = error instanceof TomlError ? ` (line ${error.line})` : "";
  return firstLine(describeError(error)) + line;
}

/** The words of each line that has any, less comments. */
function linesOf(text: string, comment = /#.*/): string[][] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(comment, "").trim());
  return lines.filter(Boolean).map((line) => line.split(/\s+/));
}

/** nvm allows lines of `key=value`. A link to another version file is read as its target's name. */
function plain(tool: string): Read {
  return (text) => {
    const version = linesOf(text)
      .map((words) => words.join(" "))
      .find((line) => !/^\w+ ?=|^\.|^[\w/]+\/\./.test(line));
    return version === undefined ? [] : [{ tool, version }];
  };
}

function fromMise(text: string): Want[] {
  return Object.entries(MiseFile.parse(parseToml(text)).tools).flatMap(([tool, entries]) => {
    const [entry] = [entries].flat();
    if (entry === undefined) return [];
    const { version, os, ...options } = entry as Record<string, unknown> & { version: string };
    const system = process.platform === "darwin" ? "macos" : process.platform;
    if (os !== undefined && !String(os).includes(system)) return [];
    return { tool: tool.replace(/^core:/, ""), version, options: asOptions(options) };
  });
}

function fromRust(text: string): Want[] {
  const { channel, ...options } = RustFile.parse(parseToml(text)).toolchain;
  return [{ tool: "rust", version: channel, options: asOptions(options) }];
}

function asOptions(given: Record<string, unknown>): Want["options"] {
  const simple = Object.entries(given).filter(
    ([name, value]) =>
      name !== "postinstall" && (Array.isArray(value) || typeof value !== "object"),
  );
  if (simple.length === 0) return undefined;
  return Object.fromEntries(simple.map(([name, value]) => [name, String(value)]));
}

/** Go itself takes both lines as lower bounds. */
function fromGo(text: string): Want[] {
  const named = linesOf(text, /\/\/.*/).flatMap(([word, value = ""]) =>
    word === "go" || word === "toolchain" ? (/\d+(\.\d+)*/.exec(value)?.[0] ?? []) : [],
  );
  const [highest] = newestFirst(named);
  return highest === undefined ? [] : [{ tool: "go", version: `>=${highest}` }];
}

function fromPackage(text: string): Want[] {
  const { packageManager, engines, volta } = parseJsonc(text) ?? {};
  const [, tool, version] = /^(npm|pnpm|yarn|bun)@([^+]+)/.exec(String(packageManager)) ?? [];
  // Of a range such as `^20.19 || >=22.12`, only where it starts.
  const [, least] = /^\s*(?:>=|[~^])?\s*v?(\d+(?:\.\d+)*)/.exec(String(engines?.node)) ?? [];
  const isOfNewPnpm = tool === "pnpm" && Number.parseInt(version ?? "", 10) >= 11;
  const [highest] = newestFirst([least ?? [], isOfNewPnpm ? NODE_OF_PNPM_11 : []].flat());
  return [
    ...(tool === undefined ? [] : [{ tool, version }]),
    ...(typeof volta?.node === "string" ? [{ tool: "node", version: volta.node }] : []),
    ...(highest === undefined ? [] : [{ tool: "node", version: `>=${highest}` }]),
  ];
}

function fromPipfile(text: string): Want[] {
  const version = textAt(tomlOf(text), "requires", "python_version");
  return version === "" ? [] : [{ tool: "python", version }];
}

/** What is wrong with this file is for Python's own tools to say. */
function fromPyProject(text: string): Want[] {
  let range = "";
  try {
    range = PyProject.parse(parseToml(text)).project["requires-python"];
  } catch {
    return [];
  }
  const [, series] = /(?:==\s*(?=[\d.]+\*)|~=\s*(?=\d+\.\d+\.))(\d+\.\d+)/.exec(range) ?? [];
  const [, least] = /(?:>=|~=|==)\s*(\d+(?:\.\d+)*)/.exec(range) ?? [];
  const next = series?.replace(/\d+$/, (minor) => String(Number(minor) + 1));
  const below = /<\s*(3\.\d+)/.exec(range)?.[1] ?? next;
  return least === undefined
    ? []
    : [{ tool: "python", version: `>=${least}${below ? `,<${below}` : ""}` }];
}
