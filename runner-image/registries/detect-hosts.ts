import {
  committedHosts,
  hostsIn,
  MAX_HOSTS,
  type Manager,
  managersOf,
  projectsOf,
  wrapperDownloads,
} from "../../shared/detection/hosts.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import type { Commands } from "../../shared/protocol/suite.ts";
import type { Environment } from "../process/environment.ts";
import { findDownloads } from "../toolchains/hosts.ts";
import { ANSWERED_BY, REGISTRIES, type Registry } from "./managers.ts";
import { withManagers } from "./tools.ts";
import { visit } from "./visit.ts";

export interface Proposal {
  /** The registries that this machine's package managers use. */
  own: string[];
  /** The hosts that those registries name for their files. */
  files: string[];
  /** Adds those that only a person should allow: the repository's, and shared storage. */
  all: string[];
  /** The package managers that are not installed, and so could not be asked. */
  unasked: Manager[];
}

export interface Asking {
  env: Environment;
  /** The sandboxes will be on another machine, which has none of this one's settings. */
  builtIn?: boolean;
  /** A person allows all that is found, so missing tools are fetched, and downloads followed. */
  isAllowed?: boolean;
}

/** The hosts that a repository's commands and toolchains seem to need. */
export async function detectHosts(
  tree: Tree,
  commands: Commands,
  asking: Asking,
): Promise<Proposal> {
  const downloads = await findDownloads(tree, commands, asking.builtIn ? undefined : asking.env);
  const managers = [...new Set([...managersOf(tree, commands), ...downloads.managers])];
  if (managers.length === 0) return { own: [], files: [], all: downloads.hosts, unasked: [] };
  const borrow = asking.isAllowed ? managers.flatMap((manager) => ANSWERED_BY[manager]) : [];
  const answers = await withManagers({ ...asking, borrow: [...new Set(borrow)] }, (tools) =>
    Promise.all(managers.map((manager) => REGISTRIES[manager](tools, projectsOf(tree, commands)))),
  );
  const registries = answers.flat();
  const own = hostsIn(registries.map(({ url }) => url));
  const wrappers = asking.isAllowed ? await wrapperDownloads(tree, commands) : [];
  const { files, storage } = await askRegistries(registries, wrappers, asking);
  const all = new Set([
    ...own,
    ...files,
    ...storage,
    ...downloads.hosts,
    ...(await committedHosts(tree, commands)),
  ]);
  return {
    own,
    files: files.filter((host) => !own.includes(host)),
    all: [...all].slice(0, MAX_HOSTS),
    unasked: managers.filter((_, at) => answers[at]?.length === 0),
  };
}

async function askRegistries(
  registries: Registry[],
  wrappers: string[],
  { env, isAllowed }: Asking,
): Promise<{ files: string[]; storage: string[] }> {
  const own = hostsIn(registries.map(({ url }) => url));
  const mayAsk = (url: string): boolean =>
    hostsIn([url]).some((host) => isAllowed || own.includes(host));
  const indexes = new Map(
    registries.flatMap(({ url, index }) => (index ? [[url + index.path, index]] : [])),
  );
  const read = await Promise.all(
    [...indexes].map(async ([url, { downloads }]) => {
      const { redirects, text = "" } = await visit(url, "GET", env, mayAsk);
      return [...redirects, ...downloads(text)];
    }),
  );
  const samples = registries.flatMap(({ url, sample }) => (sample ? url + sample : []));
  const visits = await Promise.all(
    [...samples, ...wrappers].map((url) => visit(url, "HEAD", env, mayAsk)),
  );
  return {
    files: hostsIn(read.flat()),
    storage: hostsIn(visits.flatMap(({ redirects }) => redirects)),
  };
}
