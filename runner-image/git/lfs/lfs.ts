import { constants } from "node:fs";
import { chmod, copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { isRemoteUrl } from "../../../shared/protocol/hosts.ts";
import type { Assignment } from "../../../shared/protocol/runner.ts";
import { plural } from "../../../shared/protocol/text.ts";
import { Blocked } from "../../blocked.ts";
import { lstatIfAny, makeParents } from "../../process/write-inside.ts";
import type { LargeFiles, LfsContent, LfsObject } from "../large-files.ts";
import type { Mirror } from "../mirror.ts";
import type { CredentialSource } from "../remote.ts";
import { LfsClient } from "./client.ts";
import { httpHost } from "./http-host.ts";
import { localHost, restorePruned } from "./local-host.ts";
import { findLfs } from "./pointers.ts";
import type { LfsHost, LfsStore } from "./store.ts";
import { Unsent } from "./unsent.ts";

const OR_POINTERS =
  "If the work can do without LFS files, go on with `downbeat config set lfsPointers true`, " +
  "or `downbeat repo set <name> --lfs-pointers`.";

type Terms = Pick<Assignment, "remote" | "trustedBase" | "lfsPointers">;

/** Gives a mirror the Git LFS content of its repository. */
export async function attachLfs(
  mirror: Mirror,
  terms: Terms,
  credential: CredentialSource,
): Promise<void> {
  const { remote: url, trustedBase, lfsPointers } = terms;
  if (url === undefined) return;
  const client = new LfsClient(mirror);
  const converts = (await client.open()) && !lfsPointers;
  if (converts) await client.installFilter();
  if (converts && !isRemoteUrl(url)) await restorePruned(url, mirror.env);
  const host = isRemoteUrl(url)
    ? httpHost({ url, credential, mirror, client, trustedBase })
    : localHost(url, client.store, mirror.env);
  mirror.lfs = new Lfs({ mirror, store: client.store, host, terms }, converts);
}

interface Parts {
  mirror: Mirror;
  store: LfsStore;
  host: LfsHost;
  terms: Terms;
}

class Lfs implements LargeFiles {
  readonly converts: boolean;
  private readonly parts: Parts;
  private readonly unsent: Unsent;
  /** The objects that came from the host, which need not go back to it. */
  private readonly downloaded = new Set<string>();

  constructor(parts: Parts, converts: boolean) {
    this.parts = parts;
    this.converts = converts;
    this.unsent = new Unsent(parts.mirror, parts.store, parts.terms.trustedBase);
  }

  async fetch(commit: string, only?: string[]): Promise<LfsContent | undefined> {
    const { mirror, store, host, terms } = this.parts;
    const all = terms.lfsPointers ? undefined : await findLfs(mirror, commit);
    if (all === undefined || (all.length === 0 && !this.converts)) return undefined;
    const files = all.filter(({ path }) => only?.includes(path) ?? true);
    const stop = (which: { path: string }[], problem: string): void => {
      if (which[0] === undefined) return;
      const subject = `${plural(which.length, "file")} in Git LFS, such as ${which[0].path}`;
      throw new Blocked("lfs", `The repository has ${subject}, ${problem} ${OR_POINTERS}`);
    };
    if (!this.converts) stop(files, "and git-lfs is not on PATH. Install it.");
    stop(
      files.filter(({ hasExtension }) => hasExtension),
      "with an extension that Downbeat does not run.",
    );

    const objects = files.flatMap((file) => file.objects);
    const missing = await this.download(objects).catch((error: unknown) => {
      throw error instanceof Blocked
        ? new Blocked("lfs", `${error.message} ${OR_POINTERS}`)
        : error;
    });
    const lost = files.filter((file) => file.objects.some(({ oid }) => missing.has(oid)));
    stop(lost, `whose content is missing. ${host.adviceFor(commit)}`);

    const entries = files.flatMap(({ objects: [object], isConflict, ...entry }) =>
      object && !isConflict ? { ...entry, oid: object.oid } : [],
    );
    return { entries, objects: new Map(objects.map(({ oid }) => [oid, store.pathOf(oid)])) };
  }

  async fill(folder: string, commit: string, only?: string[]): Promise<LfsContent | undefined> {
    const content = await this.fetch(commit, only);
    for (const { path, oid } of content?.entries ?? [])
      await replace(folder, path, this.parts.store.pathOf(oid));
    return content;
  }

  async obtain(object: LfsObject): Promise<string | undefined> {
    const missing = await this.download([object]);
    return missing.size === 0 ? this.parts.store.pathOf(object.oid) : undefined;
  }

  async release(blob: string, { oid }: LfsObject): Promise<void> {
    if (!this.downloaded.has(oid)) await this.unsent.add(blob);
  }

  async upload(commits: string[]): Promise<void> {
    const needed = await this.unsent.neededBy(commits);
    if (needed.size > 0) await this.parts.host.upload([...needed.values()]);
    for (const blob of needed.keys()) await this.unsent.remove(blob);
  }

  pack(commit: string): Promise<string[]> {
    return this.unsent.pack(commit);
  }

  unpack(bundle: string): Promise<void> {
    return this.unsent.unpack(bundle);
  }

  /** Returns the ids of those that the host does not have. */
  private async download(objects: LfsObject[]): Promise<Set<string>> {
    const { store, host } = this.parts;
    const wanted: LfsObject[] = [];
    for (const object of objects) if (!(await store.has(object))) wanted.push(object);
    if (wanted.length > 0) await host.download(wanted);
    const missing = new Set<string>();
    for (const object of wanted)
      ((await store.has(object)) ? this.downloaded : missing).add(object.oid);
    return missing;
  }
}

/** Makes a new file with the old one's mode, and follows no link. */
async function replace(folder: string, path: string, content: string): Promise<void> {
  await makeParents(folder, path);
  const place = join(folder, path);
  const old = await lstatIfAny(place);
  if (!old?.isFile()) return;
  await rm(place);
  await copyFile(content, place, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  await chmod(place, old.mode);
}
