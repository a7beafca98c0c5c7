import picomatch from "picomatch";

/** As in a .gitignore: a folder means all that is in it, and a bare name counts at any depth. */
export function matcherOf(patterns: string[], { nocase = false } = {}): (path: string) => boolean {
  const isMatch = picomatch(patterns.flatMap(toGlobs), { dot: true, posix: true, nocase });
  return (path) => isMatch(path);
}

function toGlobs(pattern: string): string[] {
  const trimmed = pattern.replace(/\/+$/, "");
  const glob = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  return glob === "" ? ["**"] : [glob, `${glob}/**`];
}
