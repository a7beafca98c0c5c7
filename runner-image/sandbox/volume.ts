import { chmod, mkdir, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { exportFiles } from "../git/export.ts";
import type { Mirror } from "../git/mirror.ts";
import { type Content, populate } from "../git/submodules/populate.ts";
import type { Submodules } from "../git/submodules/submodules.ts";
import { tryExec } from "../process/exec.ts";
import { removeFolder } from "../process/remove.ts";
import { CHECKOUT_FOLDER, keepVolume, keptVolumeOf } from "../process/unsaved.ts";
import { lstatIfAny, makeParents, removeInside } from "../process/write-inside.ts";
import type { Backend, SandboxSpec } from "./backend.ts";
import { writeHomeSettings } from "./home-settings.ts";

const COPY_TIMEOUT_MS = 30 * 60_000;
/** Leaves out set-uid, which on a file that the supervisor makes would grant its rights. */
const PERMISSIONS = 0o777;

export interface Layout {
  /** The root stays the supervisor's, so that no folder in it can be swapped for a link. */
  root: string;
  checkout: string;
  tmp: string;
  home: string;
  /** For an agent's brief and result. */
  exchange: string;
}

/** What a path of the checkout is to become. */
export type Restoration =
  | { path: string; to: "base" }
  | { path: string; to: "nothing" }
  | { path: string; to: "text"; text: string };

export function layOut(directory: string): Layout {
  const root = join(directory, "box");
  const at = (name: string): string => join(root, name);
  return {
    root,
    checkout: at(CHECKOUT_FOLDER),
    tmp: at("tmp"),
    home: at("home"),
    exchange: at("exchange"),
  };
}

/** The files that untrusted code may write. Use this only between steps, when no such code runs. */
export class Volume {
  readonly paths: Layout;
  private readonly spec: SandboxSpec;
  private readonly backend: Backend;
  private readonly signal: AbortSignal;
  private readonly submodules: Submodules | undefined;
  private readonly pristine: string;

  constructor(spec: SandboxSpec, backend: Backend, signal: AbortSignal, submodules?: Submodules) {
    this.paths = layOut(spec.directory);
    this.spec = spec;
    this.backend = backend;
    this.signal = signal;
    this.submodules = submodules;
    this.pristine = join(spec.privateDir, "pristine");
  }

  async checkOut(mirror: Mirror, commit: string): Promise<void> {
    await populate(this.paths.checkout, await this.contentOf(mirror, commit));
    if (this.backend.hidesFiles) await writeHomeSettings(this.paths.home, this.spec.env);
    await this.handOver();
  }

  /** Lets untrusted code write to all that the supervisor has put here. */
  async handOver(): Promise<void> {
    await this.backend.give?.(this.spec.writable);
  }

  /** Changes the tracked files from one commit's to another's, and keeps what setup has made. */
  async moveTo(mirror: Mirror, { from, to }: { from: string; to: string }): Promise<void> {
    const { checkout } = this.paths;
    const gitFolder = join(checkout, ".git");
    await makeParents(checkout, ".git");
    // The files of a submodule that setup fetched for itself point here. The folder is set aside
    // while git runs with the supervisor's rights.
    const [modules, aside] = [join(gitFolder, "modules"), join(this.spec.privateDir, "modules")];
    const hasModules = (await isRealFolder(gitFolder)) && (await isRealFolder(modules));
    if (hasModules) await rename(modules, aside);
    await populate(checkout, await this.contentOf(mirror, to), await this.contentOf(mirror, from));
    if (hasModules) await rename(aside, modules);
    await this.backend.give?.([checkout]);
  }

  /** Leaves nothing of an earlier run, so that another commit can be checked out. */
  async clear(): Promise<void> {
    for (const folder of this.spec.writable) await this.empty(folder);
  }

  /** Puts files of the checkout back. A file that `base` does not have is removed. */
  async revert(mirror: Mirror, base: string, restorations: Restoration[]): Promise<void> {
    const { checkout } = this.paths;
    // Removals come first, since a file may have to go where another's folder is.
    for (const { path, to } of restorations) if (to !== "text") await removeInside(checkout, path);
    const paths = restorations.flatMap(({ path, to }) => (to === "base" ? path : []));
    await exportFiles(mirror, base, paths, (path, file) =>
      this.put(path, (place) => rename(file, place)),
    );
    for (const one of restorations) if (one.to === "text") await this.overwrite(one.path, one.text);
  }

  /** Gives a file of the checkout another text, and by default keeps its mode. */
  async overwrite(path: string, text: string, newMode?: number): Promise<void> {
    await this.put(path, async (place, oldMode) => {
      const mode = newMode ?? oldMode;
      await writeFile(place, text, { flag: "wx" });
      if (mode !== undefined) await chmod(place, mode);
    });
  }

  /** Setup ran before the agent, and must not get to leave a result behind. */
  async clearExchange(): Promise<void> {
    await this.empty(this.paths.exchange);
  }

  /** Replaces or removes a file, and never writes through a link that stands in its place. */
  async replaceFile(path: string, content: string | Uint8Array | undefined): Promise<void> {
    await removeFolder(path);
    if (content === undefined) return;
    await writeFile(path, content, { flag: "wx" });
    await this.backend.give?.([path]);
  }

  /** Copies the files as they are now, so that each later step can start from the copy. */
  async remember(): Promise<void> {
    await removeFolder(this.pristine);
    await this.copy(this.paths.root, this.pristine);
  }

  /** The copy goes back to the same path, which installed dependencies have built in. */
  async restore({ last }: { last: boolean }): Promise<void> {
    const { root } = this.paths;
    await removeFolder(root);
    await (last ? rename(this.pristine, root) : this.copy(this.pristine, root));
  }

  /** False in a runner's own container, whose disk goes when the runner does. */
  get outlivesBeat(): boolean {
    return this.spec.choice.backend !== "user";
  }

  /** Removes all but the checkout, to free disk space. No step can run after this. */
  async freeSpace(): Promise<void> {
    const { tmp, home, exchange } = this.paths;
    await Promise.allSettled([tmp, home, exchange].map(removeFolder));
  }

  /** Moves the checkout to where the runner's clean-up will spare it. */
  async keep(): Promise<string> {
    const path = keptVolumeOf(this.spec.directory);
    await keepVolume(this.paths.root, path);
    return path;
  }

  private async contentOf(mirror: Mirror, commit: string): Promise<Content> {
    return { mirror, commit, submodules: (await this.submodules?.of(commit)) ?? [] };
  }

  private async empty(folder: string): Promise<void> {
    await removeFolder(folder);
    await mkdir(folder);
    await this.backend.give?.([folder]);
  }

  /** The file is always a new one: the old may be a link, soft or hard, to a file of ours. */
  private async put(
    path: string,
    make: (place: string, oldMode: number | undefined) => Promise<void>,
  ): Promise<void> {
    const place = resolve(this.paths.checkout, path);
    const madeFolder = await makeParents(this.paths.checkout, path);
    const old = await lstatIfAny(place);
    await removeFolder(place);
    await make(place, old?.isFile() ? old.mode & PERMISSIONS : undefined);
    await this.backend.give?.([madeFolder ?? place]);
  }

  private async copy(from: string, to: string): Promise<void> {
    const options = { env: this.spec.env, timeoutMs: COPY_TIMEOUT_MS, signal: this.signal };
    const { exitCode, stderr } = await tryExec("cp", ["-a", from, to], options);
    if (exitCode !== 0) throw new Error(`Cannot copy the checkout: ${stderr}`);
  }
}

/** False for a link to a folder. */
async function isRealFolder(path: string): Promise<boolean> {
  return (await lstatIfAny(path))?.isDirectory() === true;
}
