import { isRemoteUrl } from "../shared/protocol/hosts.ts";
import type { Assignment, Claim, GitCredential } from "../shared/protocol/runner.ts";
import type { Redactor } from "../shared/secrets/redactor.ts";
import type { BeatContext } from "./beats/context.ts";
import { CacheFiles } from "./cache/files.ts";
import { type BeatNetwork, LOOPBACK } from "./egress/network.ts";
import { BundleRemote } from "./git/bundle-remote.ts";
import { attachLfs } from "./git/lfs/lfs.ts";
import { Mirror } from "./git/mirror.ts";
import { type CredentialSource, GitRemote } from "./git/remote.ts";
import { Submodules } from "./git/submodules/submodules.ts";
import type { Lease } from "./lease.ts";
import type { BeatLog } from "./log.ts";
import type { SandboxSpec } from "./sandbox/backend.ts";
import { prepareFolders } from "./sandbox/folders.ts";
import { filesNamedBy } from "./sandbox/named-files.ts";
import { Sandbox } from "./sandbox/sandbox.ts";

export interface RunnerHost
  extends Pick<SandboxSpec, "choice" | "directory" | "programs" | "env" | "uid"> {
  /** Whether the program that launched the runner has a beat runner of its own. */
  asksCaller?: boolean;
  unsaved?: string[];
}

export interface ClaimedBeat {
  claim: Claim;
  routes: BeatNetwork;
  lease: Lease;
  log: BeatLog;
  redactor: Redactor;
}

/** Builds the context that a claimed beat works with. */
export async function createContext(
  host: RunnerHost,
  apiUrl: string,
  claimed: ClaimedBeat,
): Promise<BeatContext> {
  const { claim, routes, lease, log, redactor } = claimed;
  const { assignment } = claim;
  const { relays } = routes;
  const { remote: url, hidden = [], shelved, shelves } = assignment;
  const spec = prepareFolders({
    ...host,
    relays,
    readable: namedFiles(assignment),
    repositories: url === undefined || isRemoteUrl(url) ? hidden : [url, ...hidden],
  });
  const mirror = await Mirror.create({
    directory: spec.privateDir,
    sample: assignment.goalBase,
    author: assignment.employee ?? "downbeat",
    env: { ...host.env, ...routes.gitEnv },
  });
  const credential = credentialSource(claimed);
  await attachLfs(mirror, assignment, credential);
  const repository =
    url === undefined
      ? undefined
      : await GitRemote.connect(mirror, url, credential, assignment.horizon);
  const remote =
    repository && !shelved && !shelves
      ? repository
      : new BundleRemote(repository, mirror, lease, assignment);
  const note = (text: string): void => log.note(text);
  const submodules = new Submodules({ mirror, remote, assignment, credential, note });
  const { signal } = lease;
  const sandbox = new Sandbox({ spec, assignment, apiUrl, log, redactor, signal, submodules });
  const gateway = relays ? `http://${LOOPBACK}:${relays.gatewayPort}` : claim.model.url;
  const model = { url: gateway, token: claim.model.token };
  // The caller's code is outside the sandbox, where no narrower posture could be enforced.
  const caller = host.asksCaller && assignment.trust === "standard" ? claim : undefined;
  const { env } = host;
  return {
    assignment,
    model,
    caller,
    lease,
    log,
    mirror,
    remote,
    submodules,
    redactor,
    sandbox,
    cacheFiles: new CacheFiles({ lease, scratch: spec.privateDir, dispatcher: routes.dispatcher }),
    dispatcher: routes.dispatcher,
    unsaved: host.unsaved ?? [],
    env,
  };
}

function namedFiles({ job, mcpServers }: Assignment): string[] {
  const engine = "agent" in job ? job.agent?.engine : undefined;
  return filesNamedBy(typeof engine === "object" ? engine.command : [], mcpServers);
}

/**
 * Asks for a fresh git credential each time. A runner that has lost its lease gets none, and saves
 * its work with the previous one.
 */
function credentialSource({ lease, redactor }: ClaimedBeat): CredentialSource {
  let last: { credential?: GitCredential } | undefined;
  return async () => {
    try {
      last = await lease.call((api) => api.gitCredential({}));
    } catch (error) {
      if (last === undefined) throw error;
    }
    const { credential } = last;
    if (credential) redactor.add({ reference: "the git token", value: credential.password });
    return credential;
  };
}
