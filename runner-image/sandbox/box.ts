import { lstat, mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createCheckout } from "../git/checkout.ts";
import type { Mirror } from "../git/mirror.ts";
import { removeFolder } from "../process/remove.ts";
import { runProcess } from "../process/run.ts";
import type { Backend, Site } from "./backend.ts";
import { furnishHome } from "./home-settings.ts";

const COPY_TIMEOUT_SECONDS = 1800;

export interface Layout {
  /** It stays the supervisor's, so that none of the folders in it can be swapped for a link. */
  root: string;
  checkout: string;
  tmp: string;
  home: string;
  /** For an agent's brief and result. */
  exchange: string;
}

export function layOut(directory: string): Layout {
  const root = join(directory, "box");
  const at = (name: string): string => join(root, name);
  return {
    root,
    checkout: at("checkout"),
    tmp: at("tmp"),
    home: at("home"),
    exchange: at("exchange"),
  };
}

/** The files that untrusted code may write. Use it only between steps, when no such code runs. */
export class Box {
  readonly paths: Layout;
  private readonly site: Site;
  private readonly backend: Backend;
  private readonly signal: AbortSignal;
  private readonly pristine: string;

  constructor(site: Site, backend: Backend, signal: AbortSignal) {
    this.paths = layOut(site.directory);
    this.site = site;
    this.backend = backend;
    this.signal = signal;
    this.pristine = join(site.vault, "pristine");
  }

  async checkOut(mirror: Mirror, commit: string): Promise<void> {
    await createCheckout(mirror, commit, this.paths.checkout);
    if (this.backend.hidesFiles) await furnishHome(this.paths.home, this.site.env);
    await this.backend.give?.(this.site.writable);
  }

  /** Changes the tracked files from one commit's to another's, and keeps what setup has made. */
  async moveTo(mirror: Mirror, { from, to }: { from: string; to: string }): Promise<void> {
    const { checkout } = this.paths;
    const gitFolder = join(checkout, ".git");
    // Submodules' files point here. It is set aside while git runs with the supervisor's rights.
    const [modules, aside] = [join(gitFolder, "modules"), join(this.site.vault, "modules")];
    const hasModules = (await isRealFolder(gitFolder)) && (await isRealFolder(modules));
    if (hasModules) await rename(modules, aside);
    await removeFolder(gitFolder);
    await createCheckout(mirror, to, checkout, from);
    if (hasModules) await rename(aside, modules);
    await this.backend.give?.([checkout]);
  }

  /** Setup ran before the agent, and must not get to leave a result behind. */
  async clearExchange(): Promise<void> {
    const { exchange } = this.paths;
    await removeFolder(exchange);
    await mkdir(exchange);
    await this.backend.give?.([exchange]);
  }

  /** Replaces or removes a file, and never writes through a link that stands in its place. */
  async replaceFile(path: string, text: string | undefined): Promise<void> {
    await removeFolder(path);
    if (text === undefined) return;
    await writeFile(path, text, { flag: "wx" });
    await this.backend.give?.([path]);
  }

  /** Remembers the files as they are now, so that later steps can each start from here. */
  async remember(): Promise<void> {
    await removeFolder(this.pristine);
    await this.copy(this.paths.root, this.pristine);
  }

  /** The copy goes back to the same path, because installed dependencies have it built in. */
  async restore({ last }: { last: boolean }): Promise<void> {
    const { root } = this.paths;
    await removeFolder(root);
    await (last ? rename(this.pristine, root) : this.copy(this.pristine, root));
  }

  /** A container's disk goes with it. */
  get outlivesBeat(): boolean {
    return this.site.choice.backend !== "user";
  }

  /** Moves the checkout to where the runner's clean-up will spare it. */
  async keep(): Promise<string> {
    const path = `${this.site.directory}-unsaved`;
    await mkdir(path, { mode: 0o700 });
    await rename(this.paths.checkout, join(path, "checkout"));
    return path;
  }

  private async copy(from: string, to: string): Promise<void> {
    const { directory: cwd, env } = this.site;
    const limits = { timeoutSeconds: COPY_TIMEOUT_SECONDS, outputLimit: 1000, signal: this.signal };
    const result = await runProcess({ argv: ["cp", "-a", from, to], cwd, env, ...limits });
    if (result.exitCode !== 0) throw new Error(`Cannot copy the checkout: ${result.output}`);
  }
}

/** And not a link to one. */
async function isRealFolder(path: string): Promise<boolean> {
  return (await lstat(path).catch(() => undefined))?.isDirectory() === true;
}
