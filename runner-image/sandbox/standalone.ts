import type { GitCredential } from "../../shared/protocol/runner.ts";
import { Redactor } from "../../shared/secrets/redactor.ts";
import { localNetwork } from "../egress/local.ts";
import { Mirror } from "../git/mirror.ts";
import { GitRemote } from "../git/remote.ts";
import type { SandboxSpec } from "./backend.ts";
import { prepareFolders } from "./folders.ts";
import { filesNamedBy } from "./named-files.ts";
import { Sandbox, type SandboxParts } from "./sandbox.ts";

/** There is no API or gateway to reach. Nothing listens on this port. */
const NOWHERE = "http://127.0.0.1:1";

export interface StandaloneOptions extends Pick<SandboxParts, "assignment" | "log" | "signal"> {
  place: Pick<SandboxSpec, "choice" | "directory" | "programs" | "env" | "repositories">;
  remote: { url: string; credential?: GitCredential };
  commit: string;
}

export interface Standalone {
  mirror: Mirror;
  sandbox: Sandbox;
  redactor: Redactor;
  close(): Promise<void>;
}

/** A local sandbox and proxy like a beat's, with one commit fetched, outside any goal. */
export async function openStandalone({
  place,
  remote,
  commit,
  ...parts
}: StandaloneOptions): Promise<Standalone> {
  const { choice, env } = place;
  const { assignment } = parts;
  const { relays } =
    choice.backend === "none"
      ? {}
      : await localNetwork(env).open({ assignment, model: { url: NOWHERE } });
  const close = async (): Promise<void> => await relays?.close();
  try {
    const spec = prepareFolders({
      ...place,
      relays,
      readable: filesNamedBy([], assignment.mcpServers),
    });
    const mirror = await fetchCommit({ directory: spec.privateDir, env }, remote, commit);
    const redactor = new Redactor();
    for (const secret of assignment.secrets) redactor.add(secret);
    return {
      mirror,
      redactor,
      close,
      sandbox: new Sandbox({ ...parts, spec, redactor, apiUrl: NOWHERE }),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A new mirror with one commit, and none of its history. */
export async function fetchCommit(
  place: Pick<SandboxSpec, "directory" | "env">,
  { url, credential }: StandaloneOptions["remote"],
  commit: string,
): Promise<Mirror> {
  const mirror = await Mirror.create({ ...place, sample: commit, author: "downbeat" });
  const source = await GitRemote.connect(mirror, url, async () => credential, { commit, depth: 1 });
  await source.fetch(commit);
  return mirror;
}
