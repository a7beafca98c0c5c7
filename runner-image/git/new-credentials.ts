import type { FileCredential } from "../../shared/protocol/credentials.ts";
import { type Credential, findCredentials } from "../../shared/secrets/credentials.ts";
import { PRIVATE_KEY } from "../../shared/secrets/private-keys.ts";
import type { Chunks } from "../../shared/secrets/redactor.ts";
import { streamBlob } from "./blobs.ts";
import type { Mirror } from "./mirror.ts";
import { windowsOf } from "./windows.ts";

/** More than the longest credential, so that one of two windows has it whole. */
const OVERLAP_BYTES = 30_000;

/** Finds the well-known credentials that a change would bring into the repository. */
export class NewCredentials {
  private readonly mirror: Mirror;
  private readonly commits: string[];
  private readonly approved: FileCredential[];
  /** The values found in the commits so far, and the texts already searched for. */
  private readonly held = new Set<string>();
  private readonly sought = new Set<string>();

  /** A credential that any file of `commits` holds is not new. */
  constructor(mirror: Mirror, commits: string[], approved: FileCredential[] = []) {
    this.mirror = mirror;
    this.commits = [...new Set(commits)];
    this.approved = approved;
  }

  /** The kinds of the new credentials in a file, each once. */
  async kindsIn(path: string, content: Chunks): Promise<string[]> {
    const found = (await scan(content, path)).filter(
      ({ kind }) => !this.approved.some((one) => one.path === path && one.kind === kind),
    );
    await this.seek(found);
    return [...new Set(found.flatMap(({ kind, value }) => (this.held.has(value) ? [] : kind)))];
  }

  /** The commits may wrap or quote a key in another way, so it is sought by its armour. */
  private async seek(found: Credential[]): Promise<void> {
    const texts = found
      .map(({ kind, value }) => (kind === PRIVATE_KEY ? "PRIVATE KEY" : value))
      .filter((text) => !this.sought.has(text));
    if (texts.length === 0) return;
    // The texts go by standard input, which `ps` does not show.
    const args = ["grep", "-l", "-z", "-F", "-f", "-", ...this.commits, "--"];
    const input = `${texts.join("\n")}\n`;
    for (const file of await this.mirror.paths(args, { input, answers: [1] })) {
      const content = streamBlob(this.mirror, file);
      for (const { value } of await scan(content, file)) this.held.add(value);
    }
    for (const text of texts) this.sought.add(text);
  }
}

/** Credentials are ASCII, so a file of any other encoding that extends it needs no decoding. */
async function scan(content: Chunks, path: string): Promise<Credential[]> {
  const found: Credential[][] = [];
  for await (const { text, from, to } of windowsOf(content, OVERLAP_BYTES)) {
    const isOwn = ({ start }: Credential): boolean => start >= from && start < to;
    found.push((await findCredentials(text, path)).filter(isOwn));
  }
  return found.flat();
}
