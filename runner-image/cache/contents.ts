import type { Dirent } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Mirror } from "../git/mirror.ts";
import { entriesOf, isInside, lstatOf, realPath } from "../sandbox/paths.ts";
import type { Layout, Volume } from "../sandbox/volume.ts";
import { TOOLCHAINS_FOLDER } from "../toolchains/want.ts";
import { LOCKFILE } from "./manifests.ts";

// What of a volume goes into the cache. Every path is from the volume's root.

/** These paths of a folder, but for those in `except`. */
export interface Content {
  root: string;
  paths: string[];
  except: string[];
}

/** Where package managers keep what they have downloaded. Downloads suit any commit and path. */
const DOWNLOADS = [
  ...[".npm/_cacache", ".cache/yarn", ".yarn/berry/cache", ".local/share/pnpm/store"],
  ...[".bun/install/cache", ".cache/node/corepack", ".cache/ms-playwright", ".cache/Cypress"],
  ...[
    ".cache/pnpm",
    ".cache/pip",
    ".cache/uv",
    ".cache/pypoetry/cache",
    ".cache/pypoetry/artifacts",
  ],
  ...[".cargo/registry", ".cargo/git", "go/pkg/mod", ".nuget/packages"],
  ...[".m2/repository", ".m2/wrapper", ".gradle/caches/modules-2", ".gradle/wrapper"],
  ...["Library/Caches/Yarn", "Library/pnpm/store", "Library/Caches/pnpm", "Library/Caches/pip"],
  TOOLCHAINS_FOLDER,
].map((path) => `home/${path}`);

export const LITTER = ["home/.npm/_logs", "tmp/node-compile-cache"];

/** Anything else that setup makes in the checkout may have been built from the code. */
const DEPENDENCIES =
  /(^|\/)(node_modules\/|[^/]+\.egg-info\/|\.?venv\/|vendor\/(bundle\/)?|\.bundle\/|\.husky\/_\/|\.yarn\/([\w.-]+\/?)?|\.pnp\.[\w.]+)$/;

/** The download folders with no link in their path: tar would follow one as the supervisor. */
export function findDownloads({ root }: Layout): string[] {
  return DOWNLOADS.filter((path) => {
    const folder = join(root, path);
    if (realPath(folder) !== folder) return false;
    // `mvn install` puts the project's own build among the downloads.
    const isLocal = ({ name }: Dirent): boolean => name === "maven-metadata-local.xml";
    return !path.includes(".m2") || entriesBelow(folder, isLocal).length === 0;
  });
}

/** What setup has added to the checkout. */
export async function findMade(
  mirror: Mirror,
  commit: string,
  { checkout }: Layout,
): Promise<string[]> {
  const made = await mirror.withScratch(async ({ env }) => {
    const place = { cwd: checkout, env: { ...env, GIT_WORK_TREE: checkout } };
    await mirror.git(["read-tree", commit], place);
    return await mirror.paths(["ls-files", "--others", "--directory", "-z"], place);
  });
  return made.map((path) => `checkout/${path.replace(/\/$/, "")}`);
}

/** Why a copy of what setup made cannot stand in for it, if there is a reason. */
export function obstacleIn({ paths, outlivesBeat }: Volume, made: string[]): string | undefined {
  const { root } = paths;
  const isDependency = (path: string): boolean =>
    LOCKFILE.test(path) ||
    DEPENDENCIES.test(lstatOf(join(root, path))?.isDirectory() ? `${path}/` : path);
  const built = made.find((path) => !isDependency(path));
  if (built !== undefined)
    return `it makes ${relative("checkout", built)}, which may be built from the code`;
  // Poetry, for one, finds its environment by a hash of the checkout's path. Only in a runner's
  // own container is that path always the same.
  const [outside] = outlivesBeat ? environmentsIn(root, ["home"]) : [];
  return (
    outside && `it makes a Python environment outside the checkout, ${relative(root, outside)}`
  );
}

/** The Python environments among these paths. Those among the downloads are only for builds. */
export function environmentsIn(root: string, paths: string[]): string[] {
  const isDownload = (path: string): boolean =>
    DOWNLOADS.some((folder) => isInside(path, join(root, folder)));
  return paths
    .map((path) => join(root, path))
    .filter((path) => realPath(path) === path)
    .flatMap((path) => entriesBelow(path, ({ name }) => name === "pyvenv.cfg", isDownload))
    .map(dirname);
}

/** Searches at any depth, following no link. */
export function entriesBelow(
  folder: string,
  matches: (entry: Dirent) => boolean,
  isSkipped?: (folder: string) => boolean,
): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (matches(entry)) return path;
    return entry.isDirectory() && !isSkipped?.(path) ? entriesBelow(path, matches, isSkipped) : [];
  });
}

/** The commit is an agent's, and could have put a link where tar is about to write. */
export function hasRoomFor({ root }: Layout, paths: string[]): boolean {
  const isFree = (path: string): boolean =>
    lstatOf(path) === undefined && realPath(dirname(path)) === dirname(path);
  return paths.every((path) => !path.startsWith("checkout/") || isFree(join(root, path)));
}
