import { randomBytes } from "node:crypto";
import { mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../process/environment.ts";
import { exec, tryExec } from "../process/exec.ts";
import { removeFolder } from "../process/remove.ts";
import type { Mirror } from "./mirror.ts";

const GPG_TIMEOUT_MS = 60_000;

/** What git needs to sign. */
export interface Signer {
  config: Record<string, string>;
  env: Environment;
  cwd: string;
}

/** Lends the org's key to git. It is on disk only meanwhile, when no untrusted code runs. */
export async function withKey<T>(
  mirror: Mirror,
  key: string,
  use: (signer: Signer) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(mirror.home, "key-"));
  // A key that was pasted, or kept in a variable, seldom has the line ends that its program wants.
  const text = `${key.trim().replace(/\r\n|(\\r)?\\n/g, "\n")}\n`;
  try {
    if (text.includes("PGP PRIVATE KEY BLOCK")) return await withKeyring(mirror, folder, text, use);
    if (!text.includes("PRIVATE KEY-----"))
      throw new Error("It is neither an SSH private key nor an armoured OpenPGP one");
    const file = join(folder, "key");
    await writeFile(file, text, { mode: 0o600 });
    const config = { "gpg.format": "ssh", "user.signingkey": file };
    return await use({ config, env: {}, cwd: folder });
  } finally {
    await removeFolder(folder);
  }
}

async function withKeyring<T>(
  mirror: Mirror,
  folder: string,
  key: string,
  use: (signer: Signer) => Promise<T>,
): Promise<T> {
  // The agent's socket is in the keyring, and a socket's path can have only about 100 bytes.
  const link = `/tmp/downbeat-gpg-${randomBytes(8).toString("hex")}`;
  await symlink(folder, link);
  const options = { env: { ...mirror.env, GNUPGHOME: link }, timeoutMs: GPG_TIMEOUT_MS };
  try {
    await writeFile(join(folder, "gpg.conf"), "batch\npinentry-mode error\n");
    await exec("gpg", ["--import"], { ...options, input: key });
    const listing = await exec("gpg", ["--list-secret-keys", "--with-colons"], options);
    const config = { "user.signingkey": /^fpr:+(\w+):/m.exec(listing)?.[1] ?? "" };
    return await use({ config, env: { GNUPGHOME: link }, cwd: folder });
  } finally {
    await tryExec("gpgconf", ["--kill", "gpg-agent"], options).catch(() => undefined);
    await rm(link);
  }
}
