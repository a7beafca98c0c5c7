import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { git, splitPaths } from "../../runner-image/git/git.ts";
import type { Environment } from "../../runner-image/process/environment.ts";
import type { Identity, OwnCommitter } from "../../shared/protocol/commits.ts";

const SIGNING_SETTING = /^(user\.signingkey|gpg\..+)$/;
/** What signing programs need to find their keys. No terminal is among them. */
const SIGNING_VARIABLE =
  /^(HOME|PATH|TMPDIR|GNUPGHOME|GPG_AGENT_INFO|SSH_(AUTH_SOCK|SK_PROVIDER)|XDG_\w+_(HOME|DIR)|DBUS_SESSION_BUS_ADDRESS|(GITSIGN|SIGSTORE)_\w+)$/;
const FALSE = /^(false|no|off|0|)$/i;

type GitConfig = Map<string, string>;

/**
 * How `git commit` would name and sign a commit in a repository on this machine. For one that is
 * known only by its address, that is by the user's global settings.
 */
export async function readOwnCommitter(
  place: { root: string } | { url: string },
  userEnv: Environment,
): Promise<OwnCommitter> {
  // Inside a git hook these variables name another repository.
  const { GIT_DIR: _, GIT_WORK_TREE: __, GIT_INDEX_FILE: ___, ...env } = userEnv;
  const cwd = "root" in place ? place.root : "/";
  // An `includeIf` may go by a remote's address.
  const flags = "url" in place ? ["-c", `remote.origin.url=${place.url}`] : [];
  const config = parseConfig(await git([...flags, "config", "--list", "-z"], { cwd, env }));
  const person = ownerName(env);
  const author = identityOf("author", config, env);
  const committer = identityOf("committer", config, env) ?? author;
  const signing = {
    kind: "own",
    config: pick([...config], SIGNING_SETTING),
    env: pick(Object.entries(env), SIGNING_VARIABLE),
    cwd,
  } as const;
  return {
    person,
    identities: committer && { author: author ?? committer, committer },
    signing: FALSE.test(config.get("commit.gpgsign") ?? "") ? undefined : signing,
    keyPaths: keyPathsOf(config, env, cwd),
  };
}

export function ownerName(env: Environment): string {
  try {
    return env.USER || userInfo().username;
  } catch {
    // A container's user may have no name.
    return "owner";
  }
}

/** The last value of a setting stands, and one with no value is true. */
function parseConfig(listing: string): GitConfig {
  return new Map(
    splitPaths(listing).map((entry) => {
      const [name = "", ...lines] = entry.split("\n");
      return [name, lines.length === 0 ? "true" : lines.join("\n")];
    }),
  );
}

/** In git's own order, but without its guess at an address from the machine's name. */
function identityOf(role: string, config: GitConfig, env: Environment): Identity | undefined {
  const read = (field: string): string | undefined =>
    env[`GIT_${role}_${field}`.toUpperCase()] ||
    config.get(`${role}.${field}`) ||
    config.get(`user.${field}`);
  const tidy = (text = ""): string => text.replace(/[<>\p{Cc}]/gu, "").trim();
  const email = tidy(read("email") || env.EMAIL);
  return email === "" ? undefined : { name: tidy(read("name")) || ownerName(env), email };
}

function keyPathsOf(config: GitConfig, env: Environment, cwd: string): string[] {
  const key = config.get("gpg.format") === "ssh" ? config.get("user.signingkey") : undefined;
  // Given a public key's file, ssh-keygen finds the private key beside it.
  const file = key?.replace(/^~\//, join(env.HOME ?? homedir(), "/")).replace(/\.pub$/, "");
  return [file, env.GNUPGHOME, env.SSH_AUTH_SOCK].flatMap((path) =>
    path ? resolve(cwd, path) : [],
  );
}

function pick(entries: [string, string | undefined][], names: RegExp): Record<string, string> {
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      names.test(name) && value !== undefined ? [[name, value]] : [],
    ),
  );
}
