import { join } from "node:path";
import type { Assignment, GitCredential } from "../../../shared/protocol/runner.ts";
import { describeError } from "../../../shared/protocol/text.ts";
import { Mirror } from "../mirror.ts";
import { GitRemote, type Remote } from "../remote.ts";
import { type Entry, GITLINK } from "../tree.ts";
import { isSameOrigin } from "./addresses.ts";
import { readDeclarations } from "./declarations.ts";
import { type Sources, submoduleSources, topSources, urlsOf } from "./sources.ts";

const LIMITS = {
  GIT_ALLOW_PROTOCOL: "file:http:https",
  // A host that has gone silent must not use up the beat.
  GIT_HTTP_LOW_SPEED_LIMIT: "1",
  GIT_HTTP_LOW_SPEED_TIME: "120",
};

export interface Submodule {
  /** Relative to the repository that has the submodule. */
  path: string;
  commit: string;
  /** Absent if the trusted `.gitmodules` does not list the submodule. */
  declared?: { name: string; url: string };
  /** Absent if the submodule could not be fetched. */
  content?: { mirror: Mirror; submodules: Submodule[] };
}

export interface SubmodulesOptions {
  mirror: Mirror;
  remote: Pick<Remote, "fetch">;
  assignment: Pick<Assignment, "remote" | "trustedBase" | "horizon">;
  credential(): Promise<GitCredential | undefined>;
  note(text: string): void;
}

/** A repository that may have submodules. */
interface Parent {
  mirror: Mirror;
  sources: Sources;
  /** From the checkout's root, with a slash at its end. */
  prefix: string;
  /** Gives the commit whose `.gitmodules` no agent has had a hand in. */
  trusted(): Promise<string>;
}

/**
 * Fetches submodules, each into a mirror of its own. The supervisor can reach more than an agent
 * can, so it goes only to the addresses that the trusted base gives.
 */
export class Submodules {
  private readonly options: SubmodulesOptions;
  private readonly mirrors = new Map<string, Mirror>();
  private readonly failures = new Set<string>();

  constructor(options: SubmodulesOptions) {
    this.options = options;
  }

  /** The submodules of one of the repository's commits, fetched if they can be. */
  async of(commit: string): Promise<Submodule[]> {
    const { mirror, remote, assignment } = this.options;
    const links = await gitlinksOf(mirror, commit);
    if (links.length === 0 || assignment.remote === undefined) return [];
    const { trustedBase } = assignment;
    await remote.fetch(trustedBase);
    const sources = await topSources(assignment.remote, mirror.env);
    return await this.fetchAll(
      { mirror, sources, prefix: "", trusted: async () => trustedBase },
      links,
    );
  }

  private async fetchAll(parent: Parent, links: Entry[]): Promise<Submodule[]> {
    const submodules: Submodule[] = [];
    for (const { path, id } of links) {
      const submodule: Submodule = { path, commit: id };
      await this.fill(parent, submodule).catch((error: unknown) => {
        const key = `${id} ${parent.prefix}${path}`;
        if (this.failures.has(key)) return;
        this.failures.add(key);
        this.options.note(`submodule ${parent.prefix}${path} stays empty: ${describeError(error)}`);
      });
      submodules.push(submodule);
    }
    return submodules;
  }

  private async fill(parent: Parent, submodule: Submodule): Promise<void> {
    const { path, commit } = submodule;
    const declarations = await readDeclarations(parent.mirror, await parent.trusted());
    const { name, url, update } = declarations.find((one) => one.path === path) ?? {};
    if (name === undefined || url === undefined)
      throw new Error("`.gitmodules` has no address for it at the goal's base");
    submodule.declared = { name, url };
    if (update === "none") throw new Error("`.gitmodules` says `update = none`");
    // A host that is down is waited for once in a beat.
    if (this.failures.has(`${commit} ${parent.prefix}${path}`)) return;

    const prefix = `${parent.prefix}${path}/`;
    const sources = submoduleSources(parent.sources, { name, path, url });
    const mirror = await this.mirrorFor(prefix, commit);
    await this.fetch(mirror, sources, commit);
    const trusted = async (): Promise<string> => {
      const pins = await gitlinksOf(parent.mirror, await parent.trusted());
      const pin = pins.find((one) => one.path === path)?.id;
      if (pin === undefined) throw new Error(`the goal's base does not have ${prefix}`);
      await this.fetch(mirror, sources, pin);
      return pin;
    };
    const links = await gitlinksOf(mirror, commit);
    const submodules = await this.fetchAll({ mirror, sources, prefix, trusted }, links);
    submodule.content = { mirror, submodules };
  }

  private async fetch(mirror: Mirror, sources: Sources, commit: string): Promise<void> {
    if ((await mirror.lacking([commit])).length === 0) return;
    const { assignment, credential } = this.options;
    const causes = "refusal" in sources.address ? [sources.address.refusal] : [];
    for (const url of urlsOf(sources)) {
      const lend =
        assignment.remote && isSameOrigin(url, assignment.remote)
          ? credential
          : async () => undefined;
      try {
        const horizon = assignment.horizon && { ...assignment.horizon, commit };
        return await (await GitRemote.connect(mirror, url, lend, horizon)).fetch(commit);
      } catch (error) {
        causes.push(`from ${url}, ${describeError(error)}`);
      }
    }
    const hint = sources.workTree ? ". Run `git submodule update --init --recursive` yourself" : "";
    throw new Error(causes.join("; ") + hint);
  }

  private async mirrorFor(prefix: string, sample: string): Promise<Mirror> {
    const { home, env } = this.options.mirror;
    const directory = join(home, "submodules", String(this.mirrors.size));
    const options = { directory, sample, author: "downbeat", env: { ...env, ...LIMITS } };
    const mirror = this.mirrors.get(prefix) ?? (await Mirror.create(options));
    this.mirrors.set(prefix, mirror);
    return mirror;
  }
}

async function gitlinksOf(mirror: Mirror, commit: string): Promise<Entry[]> {
  return (await mirror.entries(commit)).filter(({ mode }) => mode === GITLINK);
}
