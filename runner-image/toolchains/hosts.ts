import type { Tree } from "../../shared/detection/tree.ts";
import type { Commands } from "../../shared/protocol/suite.ts";
import type { Environment } from "../process/environment.ts";
import { confinedEnvironment } from "../sandbox/toolchains.ts";
import { ask, findOnMachine, type Place } from "./find.ts";
import { MISE_VERSION } from "./install.ts";
import { findNeeds } from "./needs.ts";
import { TOOLS, toolOf } from "./tools.ts";
import { satisfies } from "./versions.ts";
import type { Want } from "./want.ts";

/** What the runner's own image has. */
const IN_IMAGE: Record<string, string> = {
  node: "v24.0.0 lts/krypton",
  python: "Python 3.11.0",
  mise: MISE_VERSION,
};

/** So that asking a tool for its version downloads nothing. */
const OFFLINE = { GOTOOLCHAIN: "local", COREPACK_ENABLE_NETWORK: "0", MISE_OFFLINE: "1" };

export interface Downloads {
  /** The package managers from whose registries tools will come. */
  managers: ("npm" | "pip")[];
  /** The makers' own hosts. */
  hosts: string[];
}

/**
 * Where the tools will come from that a repository needs and the sandboxes lack. Without `env`, the
 * sandboxes are a deployment's. No file of the repository's is near when a tool is asked.
 */
export async function findDownloads(
  tree: Tree,
  commands: Commands,
  env?: Environment,
): Promise<Downloads> {
  // A version file that cannot be read is for setup and `doctor` to report.
  const { wants } = await findNeeds(tree, commands).catch(() => ({ wants: [] }));
  const place = env && { env: { ...confinedEnvironment(env), ...OFFLINE }, cwd: "/" };
  const has = async (want: Want): Promise<boolean> =>
    place ? await isOnMachine(want, place) : isInImage(want);
  const had = await Promise.all(wants.map(has));
  const lacking = wants.filter((_, at) => !had[at]).map(({ tool }) => toolOf(tool));
  const sources = new Set(lacking.map(({ sources }) => sources[0]));
  if (sources.has("mise") && !(await has({ tool: "mise" }))) sources.add("npm");
  return {
    managers: (["npm", "pip"] as const).filter((manager) => sources.has(manager)),
    hosts: [...new Set(lacking.flatMap(({ hosts = [] }) => hosts))],
  };
}

function isInImage(want: Want): boolean {
  return Object.hasOwn(IN_IMAGE, want.tool) && satisfies(want, IN_IMAGE[want.tool] ?? "") === true;
}

async function isOnMachine(want: Want, place: Place): Promise<boolean> {
  // Outside a sandbox, the repository does not get to name a program to run.
  if (!Object.hasOwn(TOOLS, want.tool)) return false;
  const said = await ask(want.tool, place);
  if (said !== undefined && satisfies(want, said)) return true;
  // From 1.21 on, Go fetches a newer Go from its module proxy.
  const fetchesItself = want.tool === "go" && want.version?.startsWith(">=");
  if (said !== undefined && fetchesItself && satisfies({ tool: "go", version: ">=1.21" }, said))
    return true;
  return !(await findOnMachine(want, place).next()).done;
}
