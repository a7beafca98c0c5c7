import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { keepsCommand } from "../commands/edits.ts";
import { readManifest } from "../commands/package-scripts.ts";
import { canonical, type Format, onlyGrows, type Part, type Usage } from "./settings.ts";

type Table = Record<string, unknown>;

interface Key {
  path: string[];
  allows?: Part["allows"];
  /** The product needs the head's value to build, so this key is never restored. */
  stays?: boolean;
}

const RUNNERS = ["jest", "vitest", "mocha", "ava", "tap", "c8", "nyc", "chai", "jasmine"];
const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepare"];
const always = (): boolean => true;

export function packageJson({ entries, tools }: Usage): Format {
  const linters = tools.has("eslint") ? ["eslintConfig"] : [];
  const isRegistered = (_: string, after: string): boolean => !/[:/]/.test(after);
  const sparesTests = (_: string, after: string): boolean =>
    !/\b(tests?|spec|node_modules)\b/.test(after);
  return keyedFormat(readManifest, (table) => `${JSON.stringify(table, null, 2)}\n`, [
    ...[...entries].map((name) => ({ path: ["scripts", name], allows: keepsScriptEntry(name) })),
    ...[...RUNNERS, ...linters].map((name) => ({ path: [name] })),
    ...INSTALL_HOOKS.map((name) => ({ path: ["scripts", name], allows: sparesTests, stays: true })),
    ...["dependencies", "devDependencies", "overrides", "resolutions"].flatMap((group) =>
      RUNNERS.map((name) => ({ path: [group, name], allows: isRegistered, stays: true })),
    ),
    { path: ["workspaces"], allows: onlyGrows, stays: true },
  ]);
}

/** A hook that is new runs around the tests with a free hand, whatever it is called. */
function keepsScriptEntry(name: string): Part["allows"] {
  return (before, after, context) =>
    (before !== "" || !/^(pre|post)/.test(name)) && keepsCommand(before, after, context);
}

export function pyproject({ tools }: Usage): Format {
  const linters = ["ruff", "mypy", "pyright", "pylint", "poe"].filter((name) => tools.has(name));
  return tomlFormat([
    ...[
      ["tool", "pytest", "ini_options"],
      ["tool", "pytest"],
    ].flatMap((table) => [
      { path: [...table, "markers"], allows: always, stays: true },
      { path: [...table, "filterwarnings"], allows: onlyDropsExemptions },
    ]),
    ...["pytest", ...linters].map((name) => ({ path: ["tool", name] })),
    // A command may hide that it runs tox, or has a floor. The second run puts these back anyway.
    { path: ["tool", "tox"], allows: () => !tools.has("tox") },
    { path: ["tool", "coverage"], allows: (before) => !before.includes("fail_under") },
    { path: ["project", "entry-points", "pytest11"] },
  ]);
}

/** Whether a list of warning filters is the same, but for some that made no warning an error. */
function onlyDropsExemptions(before: string, after: string): boolean {
  const filtersIn = (text: string): string[] => text.match(/"(\\.|[^"\\])*"/g) ?? [];
  const [old, now] = [filtersIn(before), filtersIn(after)];
  const kept = old.filter((filter) => filter.startsWith('"e') || now.includes(filter));
  return before.startsWith("[") && after.startsWith("[") && String(kept) === String(now);
}

export function cargoToml(): Format {
  const runsAll = (before: string, after: string): boolean =>
    onlyGrows(before, after) &&
    [/"(test|harness)":false/g, /required-features/g].every(
      (off) => (after.match(off)?.length ?? 0) <= (before.match(off)?.length ?? 0),
    );
  const keepsTests = (before: string, after: string): boolean =>
    after.split(":false").length <= before.split(":false").length;
  return tomlFormat([
    { path: ["test"], allows: runsAll },
    { path: ["package", "autotests"] },
    ...["test", "doctest", "harness"].map((name) => ({ path: ["lib", name] })),
    { path: ["bin"], allows: keepsTests, stays: true },
    ...["test", "dev"].flatMap((profile) =>
      ["debug-assertions", "overflow-checks"].map((name) => ({ path: ["profile", profile, name] })),
    ),
    { path: ["workspace", "members"], allows: onlyGrows, stays: true },
    { path: ["workspace", "default-members"], allows: (a, b) => a !== "" && onlyGrows(a, b) },
    { path: ["workspace", "exclude"] },
    { path: ["features", "default"], allows: onlyGrows, stays: true },
  ]);
}

export const cargoConfig = (): Format =>
  tomlFormat([["target"], ["alias"], ["env"], ["build", "rustflags"]].map((path) => ({ path })));

export const bunfig = (): Format => tomlFormat([{ path: ["test"] }, { path: ["preload"] }]);

function tomlFormat(keys: Key[]): Format {
  const read = (text: string): Table => {
    try {
      return parseToml(text.replace(/^\uFEFF/, ""), { integersAsBigInt: true });
    } catch {
      return {};
    }
  };
  return keyedFormat(read, (table) => stringifyToml(table, { numbersAsFloat: true }), keys);
}

function keyedFormat(
  read: (text: string) => Table,
  write: (table: Table) => string,
  keys: Key[],
): Format {
  return {
    parts(text) {
      const table = read(text);
      const parts = new Map<string, Part>();
      for (const { path, allows } of keys) {
        const value = get(table, path);
        // The value is removed, so that a later key for the table around it does not see it again.
        set(table, path, undefined);
        const written = typeof value === "string" ? value : isEmpty(value) ? "" : canonical(value);
        if (!parts.has(path.join("."))) parts.set(path.join("."), { value: written, allows });
      }
      return parts;
    },
    restore(before, after) {
      const [base, table] = [read(before), read(after)];
      const differing = keys
        .filter(({ stays }) => !stays)
        .filter(({ path }) => canonical(get(base, path)) !== canonical(get(table, path)));
      for (const { path } of differing) set(table, path, get(base, path));
      return differing.length > 0 ? write(table) : after;
    },
  };
}

const isTable = (value: unknown): value is Table => typeof value === "object" && value !== null;

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return false;
  return value === undefined || (isTable(value) && Object.values(value).every(isEmpty));
}

function get(table: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isTable(value) ? value[key] : undefined), table);
}

function set(table: Table, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) {
    if (value === undefined) delete table[key];
    else table[key] = value;
    return;
  }
  if (!isTable(table[key]) && value !== undefined) table[key] = {};
  const inner = table[key];
  if (isTable(inner)) set(inner, rest, value);
}
