import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempDir } from "./temp.ts";

export const SIGNER = "signer@example.com";

/** `trust` is the config by which git verifies its signatures. */
export function sshKey(passphrase = "") {
  const file = join(tempDir(), "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", file]);
  writeFileSync(`${file}.allowed`, `${SIGNER} ${readFileSync(`${file}.pub`, "utf8")}`);
  const trust = `gpg.ssh.allowedSignersFile=${file}.allowed`;
  return { file, trust, text: readFileSync(file, "utf8") };
}

export function gpgKey(passphrase = "") {
  const home = join(tempDir(), "g");
  mkdirSync(home, { mode: 0o700 });
  const run = (program, ...args) =>
    execFileSync(program, ["--homedir", home, ...args], { encoding: "utf8", stdio: "pipe" });
  onTestFinished(() => run("gpgconf", "--kill", "gpg-agent"));
  // Without this, the agent spends seconds on deriving a key from the passphrase.
  writeFileSync(join(home, "gpg-agent.conf"), "s2k-count 65536\n");
  const gpg = (...args) =>
    run("gpg", "--batch", "--pinentry-mode=loopback", `--passphrase=${passphrase}`, ...args);
  gpg("--quick-generate-key", `Signer <${SIGNER}>`, "ed25519", "sign");
  const program = join(home, "with-keyring");
  writeFileSync(program, `#!/bin/sh\nexec gpg --homedir '${home}' "$@"\n`, { mode: 0o755 });
  const text = gpg("--armor", "--export-secret-keys");
  run("gpgconf", "--kill", "gpg-agent");
  return { home, program, trust: `gpg.program=${program}`, text };
}
