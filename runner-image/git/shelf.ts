import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type Assignment,
  MAX_BUNDLE_CHARACTERS,
  type Shelved,
} from "../../shared/protocol/runner.ts";
import type { Lease } from "../lease.ts";
import type { Mirror } from "./mirror.ts";
import type { Remote } from "./remote.ts";

/**
 * The repository, together with the commits that the goal's read-only beats have shelved with the
 * org. A beat that is itself read-only shelves its work, and never writes to the repository.
 */
export class Shelf implements Remote {
  private readonly repository: Remote;
  private readonly mirror: Mirror;
  private readonly lease: Lease;
  private readonly assignment: Assignment;
  private readonly bundle: string;

  constructor(repository: Remote, mirror: Mirror, lease: Lease, assignment: Assignment) {
    this.repository = repository;
    this.mirror = mirror;
    this.lease = lease;
    this.assignment = assignment;
    this.bundle = join(mirror.home, "shelf.bundle");
  }

  async fetch(...commits: string[]): Promise<void> {
    const found = await Promise.all(commits.map((commit) => this.find(commit)));
    await this.repository.fetch(
      this.assignment.trustedBase,
      ...commits.filter((_, at) => !found[at]),
    );
    for (const { commit, bundle } of found.flatMap((one) => one ?? [])) {
      await writeFile(this.bundle, bundle, "base64");
      await this.mirror.git(["fetch", "--quiet", this.bundle, `${commit}:refs/fetched/${commit}`]);
    }
  }

  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const refs = await this.repository.refs(...patterns);
    for (const ref of patterns) {
      const shelved = await this.find(ref);
      if (shelved !== undefined) refs.set(ref, shelved.commit);
    }
    return refs;
  }

  async tryPush(commit: string, refs: string[]): Promise<string | undefined> {
    const { trust, ownRef, trustedBase } = this.assignment;
    if (trust !== "read_only") return await this.repository.tryPush(commit, refs);
    if (refs.some((ref) => ref !== ownRef)) return "read-only work is never pushed";
    await this.mirror.git(["update-ref", "refs/shelved", commit]);
    await this.mirror.git([
      "bundle",
      "create",
      "--quiet",
      this.bundle,
      "refs/shelved",
      `^${trustedBase}`,
    ]);
    const bundle = await readFile(this.bundle, "base64");
    if (bundle.length > MAX_BUNDLE_CHARACTERS) return "read-only work is limited to 3.5 MB, packed";
    await this.lease.call((api) => api.shelve({ body: { commit, bundle } }));
    return undefined;
  }

  async deleteRefs(...patterns: string[]): Promise<void> {
    if (this.assignment.trust !== "read_only") await this.repository.deleteRefs(...patterns);
  }

  private async find(name: string): Promise<Shelved | undefined> {
    return (await this.lease.call((api) => api.unshelve({ query: { name } }))).shelved;
  }
}
