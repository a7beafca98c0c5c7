import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { LfsObject } from "../large-files.ts";
import type { Mirror } from "../mirror.ts";
import { readPointers } from "./pointers.ts";
import type { LfsStore } from "./store.ts";

/** A commit whose files are the content of objects, each named for its pointer's blob. */
const PACKED = "refs/shelved-lfs/content";

/**
 * The objects that are fit to leave the runner, and that the host may lack. The store has others
 * too, such as those of files that were refused. Each is known by its pointer's blob.
 */
export class Unsent {
  private readonly mirror: Mirror;
  private readonly store: LfsStore;
  private readonly folder: string;
  private readonly base: string;

  constructor(mirror: Mirror, store: LfsStore, base: string) {
    this.mirror = mirror;
    this.store = store;
    this.folder = join(mirror.gitDirectory, "lfs-unsent");
    this.base = base;
  }

  async add(blob: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await writeFile(join(this.folder, blob), "");
  }

  async remove(blob: string): Promise<void> {
    await rm(join(this.folder, blob), { force: true });
  }

  /** By blob, those that the commits or their history point at. */
  async neededBy(commits: string[]): Promise<Map<string, LfsObject>> {
    const blobs = await readdir(this.folder).catch(() => []);
    if (blobs.length === 0) return new Map();
    const args = ["rev-list", "--objects", "--no-object-names", ...commits, `^${this.base}`];
    const reached = new Set((await this.mirror.git(args)).split("\n"));
    return await this.objectsOf(blobs.filter((blob) => reached.has(blob)));
  }

  async pack(commit: string): Promise<string[]> {
    const { mirror, store } = this;
    const needed = await this.neededBy([commit]);
    if (needed.size === 0) return [];
    const input = [...needed.values()].map(({ oid }) => `${store.pathOf(oid)}\n`).join("");
    const ids = await mirror.git(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input });
    const names = [...needed.keys()];
    const listing = ids.split("\n").map((id, at) => `100644 blob ${id}\t${names[at]}\n`);
    const tree = await mirror.git(["mktree"], { input: listing.join("") });
    await mirror.git(["update-ref", PACKED, await mirror.commit(tree, [], "LFS content\n")]);
    return [PACKED];
  }

  async unpack(bundle: string): Promise<void> {
    const { mirror, store } = this;
    if ((await mirror.git(["bundle", "list-heads", bundle, PACKED])) === "") return;
    await mirror.git(["fetch", "--quiet", bundle, `+${PACKED}:${PACKED}`]);
    await mirror.withScratch(async (scratch) => {
      await mirror.git(["read-tree", "--reset", "-u", PACKED], scratch);
      for (const [blob, { oid }] of await this.objectsOf(await readdir(scratch.cwd))) {
        await store.add(oid, join(scratch.cwd, blob));
        await this.add(blob);
      }
    });
  }

  private async objectsOf(blobs: string[]): Promise<Map<string, LfsObject>> {
    const pointers = [...(await readPointers(this.mirror, blobs))];
    return new Map(pointers.flatMap(([blob, { objects }]) => objects.map((one) => [blob, one])));
  }
}
