import { basename } from "node:path/posix";
import { isTable, tomlOf, yamlOf } from "../../shared/detection/formats.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { anyOf } from "../syntax/patterns.ts";

/** What a manifest asks for, each in a form that is the same however the file is laid out. */
interface Requirements {
  /** A new one can only narrow the choice of versions. */
  limits: string[];
  /** A new one may widen it, since it sets aside what a dependency asks for. */
  overrides: string[];
}

const LIMITS = /^.*?(dependenc|\brequires?\b|\bconflict\b|\bcatalogs?\b|^(dev-)?packages\b)[^/=]*/i;
const OVERRIDES = anyOf(
  /^(pnpm\/)?(overrides|resolutions)\//,
  /^(patch|replace|source)\/|^minimum-stability$/,
  /^tool\/(uv|pdm|poetry)\/(override-dependencies|sources?|resolution|prerelease)\b/,
);
const PIP_OVERRIDES = /^(--pre|--(extra-)?index-url|-i|--find-links|-f)\b/;
const PYTHON_LIMIT = /[\w.\][-]+\s*([<>]=?|[=~!]=)\s*\d[\w.*,<>=~! ]*/g;

/** Go, Maven and Gradle are not here, since Downbeat has no pins of theirs to drop. */
const FORMATS: [name: RegExp, read: (text: string) => Requirements][] = [
  [/^(package|composer)\.json$/, (text) => fromTable(parseJson(text))],
  [/^(pyproject\.toml|Cargo\.toml|Pipfile)$/, (text) => fromTable(tomlOf(text))],
  [/^pnpm-workspace\.yaml$/, (text) => fromTable(yamlOf(text))],
  [/\.(txt|in)$/, fromPip],
  [/^setup\.(py|cfg)$/, (text) => asLimits(text.match(PYTHON_LIMIT))],
  [/^Gemfile$/, (text) => asLimits(withoutComments(text).match(/\bgem\b.*/g))],
  // Another version of the language may need other versions of everything.
  [/^\.nvmrc$|-versions?$|^rust-toolchain/, (text) => asLimits([withoutComments(text)])],
  [/^(\.?mise|config)\.toml$/, (text) => asLimits([JSON.stringify(tomlOf(text).tools ?? {})])],
];

/** Whether an edit of a manifest may let a package manager choose a version that it could not. */
export function mayLoosen(path: string, before: string, after: string): boolean {
  const read = FORMATS.find(([name]) => name.test(basename(path)))?.[1];
  if (read === undefined) return false;
  const [old, now] = [read(before.trim()), read(after.trim())];
  const lacksAny = (list: string[], of: string[]): boolean => of.some((one) => !list.includes(one));
  return (
    lacksAny(now.limits, old.limits) ||
    lacksAny(now.overrides, old.overrides) ||
    lacksAny(old.overrides, now.overrides)
  );
}

/** A limit that moves from one group to another, such as `devDependencies`, stays the same. */
function fromTable(table: unknown): Requirements {
  const all = leavesOf(table, []).filter(({ path }) => !path.startsWith("scripts/"));
  const overrides = all.filter(({ path }) => OVERRIDES.test(path));
  const limits = all.filter(({ path }) => LIMITS.test(path));
  return {
    limits: limits.map(({ path, value }) => `${path.replace(LIMITS, "")}=${value}`),
    overrides: overrides.map(({ path, value }) => `${path}=${value}`),
  };
}

function leavesOf(value: unknown, keys: string[]): { path: string; value: string }[] {
  if (Array.isArray(value)) return value.flatMap((one) => leavesOf(one, keys));
  if (!isTable(value)) return [{ path: keys.join("/"), value: squeeze(String(value)) }];
  return Object.entries(value).flatMap(([key, one]) => leavesOf(one, [...keys, key]));
}

function fromPip(text: string): Requirements {
  const lines = withoutComments(text).match(/\S.*/g) ?? [];
  return { ...asLimits(lines), overrides: lines.filter((line) => PIP_OVERRIDES.test(line)) };
}

function asLimits(limits: string[] | null): Requirements {
  return { limits: limits?.map(squeeze) ?? [], overrides: [] };
}

function withoutComments(text: string): string {
  return text.replace(/(^|\s)#.*/g, "$1");
}

function squeeze(text: string): string {
  return text.replace(/\s/g, "");
}
