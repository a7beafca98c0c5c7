import type { Mirror } from "../git/mirror.ts";

/** The files that say what setup installs. */
export const MANIFEST =
  /(^|\/)(package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.(npm|yarn)rc(\.yml)?|[^/]*[.-]lock(b|\.json|\.yaml)?|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]+\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|Gemfile|Cargo\.toml|go\.(mod|sum|work)|pom\.xml|[^/]*\.gradle(\.kts)?|composer\.json|\.gitmodules|\.nvmrc|\.(node|python|java)-version|\.tool-versions|\.?mise(\/config)?\.toml|rust-toolchain(\.toml)?)$/;

/** The files in which a package manager records the versions that it chose. */
export const LOCKFILE =
  /(^|\/)(package-lock\.json|pnpm-lock\.yaml|bun\.lockb|(yarn|bun|Cargo|Gemfile|composer|uv|poetry|pdm|Pipfile|mix|pubspec)\.lock)$/;

export async function changedManifests(
  mirror: Mirror,
  base: string,
  commit: string,
): Promise<string[]> {
  return (await mirror.changedPaths(base, commit)).filter((path) => MANIFEST.test(path));
}
