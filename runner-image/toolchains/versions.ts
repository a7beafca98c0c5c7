import type { Want } from "./want.ts";

const ANY = /^(\*|latest|node|current|system)$/;
/** An operator or Java's vendor, and then the number. What follows is a build's name. */
const NUMBERED =
  /^(?<operator>>=|[~^=]|prefix:)? *(?:v|go|c?python[-@]?|(?<vendor>(?!nightly|beta|pypy|graalpy)[a-z][\w-]*?)-)?(?<number>\d+(?:\.\d+)*)(?<rest>.*)$/;
/** A pre-release, or Python without its lock. */
const VARIANT = /^(-?(a|b|rc|alpha|beta|next|canary|nightly)[.\d]*|t)$/;

interface Numbered {
  /** A version must start with these parts, and be no lower than `least`. */
  prefix: number[];
  least: number[];
  /** It must be lower than this, which follows a lower bound as in `>=3.8,<3.11`. */
  below?: number[];
  variant: string;
  vendor?: string;
}

function partsOf(tool: string, number: string): number[] {
  const parts = number.split(/[._]/).map(Number);
  // Java 8 calls itself 1.8, and a vendor adds parts of its own.
  return tool === "java" ? parts.slice(parts[0] === 1 ? 1 : 0).slice(0, 3) : parts;
}

function parse({ tool, version = "" }: Want): Numbered | undefined {
  const { operator, vendor, number, rest = "" } = NUMBERED.exec(version)?.groups ?? {};
  if (number === undefined) return undefined;
  const least = partsOf(tool, number);
  const fixed = { ">=": 0, "^": 1, "~": 2 }[operator ?? ""];
  const below = rest.startsWith(",<") ? partsOf(tool, rest.slice(2)) : undefined;
  const variant = VARIANT.test(rest) ? rest : "";
  return { prefix: least.slice(0, fixed), least, below, variant, vendor };
}

function isAtLeast(parts: number[], bound: number[]): boolean {
  return (bound.map((part, at) => (parts[at] ?? 0) - part).find((one) => one !== 0) ?? 0) >= 0;
}

/** Sorts versions, or names that have one in them. */
export function newestFirst(versions: string[]): string[] {
  return versions.toSorted((a, b) => b.localeCompare(a, "en", { numeric: true }));
}

/** The version in what a tool says of itself, such as `1.96.0-nightly`. */
export function versionIn(said: string): string | undefined {
  const line = /^\s*java\.version = .*/m.exec(said)?.[0];
  if (line !== undefined) return /\d[\d._]*/.exec(line)?.[0];
  const lines = said.split("\n").filter((one) => !/warn|download|^\s*(info|!)/i.test(one));
  return /\d+(\.\d+)+(-?(a|b|rc|alpha|beta|next|canary|nightly)[.\d]*\b)?/.exec(
    lines.join("\n"),
  )?.[0];
}

/** Undefined if only a version manager could tell, as of `nightly-2026-01-01`. */
export function satisfies(want: Want, said: string): boolean | undefined {
  const { tool, version = "*" } = want;
  if (ANY.test(version)) return true;
  const found = versionIn(said);
  if (found === undefined) return undefined;
  const [, number = "", variant = ""] = /^([\d._]*\d)(.*)/.exec(found) ?? [];
  if (version === "stable") return variant === "";
  if (version === "nightly" || version === "beta") return variant.includes(version);
  const line = /^lts(?:[/-](?:\*|([a-z]+)))?$/i.exec(version);
  if (line && tool === "node")
    return said.toLowerCase().includes(` lts/${line[1]?.toLowerCase() ?? ""}`);

  const wanted = parse(want);
  if (wanted === undefined || wanted.variant === "t") return undefined;
  const parts = partsOf(tool, number);
  const { least, below, prefix } = wanted;
  const isWithin = isAtLeast(parts, least) && !(below && isAtLeast(parts, below));
  const isSameKind = prefix.length === 0 || variant === wanted.variant;
  return isSameKind && isWithin && prefix.every((part, at) => part === (parts[at] ?? 0));
}

/** The version to ask an installer for, of which it takes the latest that starts so. */
export function requestFor(want: Want, usual = "latest"): { version: string; vendor?: string } {
  const { tool, version = "*" } = want;
  if (ANY.test(version)) return { version: usual };
  const wanted = parse(want);
  if (wanted === undefined) return { version: version.replace(/^lts\/\*$/, "lts") };
  const { prefix, least, variant, vendor } = wanted;
  // With only a lower bound, the bound's own series is the nearest to what the authors use.
  // Before 1.21, a go.mod named only a version of the language, which few kept up to date.
  const isStale = tool === "go" && (least[1] ?? 0) < 21;
  const isOld = prefix.length === 0 && (isStale || satisfies(want, `${usual}.0`) === true);
  const series = least.slice(0, tool === "node" ? 1 : 2);
  return {
    version: isOld ? usual : (prefix.length > 0 ? prefix : series).join(".") + variant,
    vendor,
  };
}
