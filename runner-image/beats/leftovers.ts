import { exclusionsEnv, writeExclusions } from "../git/leftovers/exclusions.ts";
import { generalise } from "../git/leftovers/patterns.ts";
import { flatten, indexInfo } from "../git/submodules/flatten.ts";
import { GITLINK } from "../git/tree.ts";
import { lstatIfAny } from "../process/write-inside.ts";
import type { BeatContext } from "./context.ts";

/**
 * The gitignore patterns for what the commands have left in a checkout of `commit`. An agent will
 * run the same commands, and their output is not its work.
 */
export async function findLeftovers(context: BeatContext, commit: string): Promise<string[]> {
  const { mirror, submodules, sandbox, log } = context;
  const { checkout } = sandbox.volume.paths;
  if (!(await lstatIfAny(checkout))?.isDirectory()) return [];
  const own = (await mirror.entries(commit)).filter(({ mode }) => mode !== GITLINK);
  const entries = [...own, ...(await flatten(await submodules.of(commit)))];
  const tracked = entries.map(({ path }) => path);
  await writeExclusions(mirror, tracked, []);
  const listing = await mirror.withScratch(async ({ env }) => {
    const inCheckout = { ...env, ...exclusionsEnv(mirror), GIT_WORK_TREE: checkout };
    const place = { cwd: checkout, env: inCheckout };
    const input = indexInfo(entries);
    await mirror.git(["update-index", "--add", "-z", "--index-info"], { ...place, input });
    return await mirror.paths(["ls-files", "--others", "--exclude-standard", "-z"], place);
  });
  // The patterns are stored, and a file's name may hold a secret that the tests were given.
  const left = listing.filter((path) => context.redactor.redact(path) === path);
  const patterns = generalise(left, tracked);
  if (patterns.length > 0) log.note(`output that no change will include: ${patterns.join(" ")}`);
  return patterns;
}
