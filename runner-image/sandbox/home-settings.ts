import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Environment } from "../process/environment.ts";
import { homeOf, withoutPasswords } from "./toolchains.ts";

const PIP = /^\[\w+\]|^((extra-)?index[-_]url|trusted[-_]host)\s*[=:]/;
const CARGO = /^\[(source|registries)\.|^(replace-with|registry|index|protocol)\s*=/;

/** The lines that say where packages come from, and which version of a tool to use. */
const CARRIED: Record<string, RegExp> = {
  ".npmrc": /^(@[\w.-]+:)?registry\s*=/,
  ".yarnrc": /^registry\s/,
  ".yarnrc.yml": /^npmRegistryServer:/,
  ".config/pip/pip.conf": PIP,
  ".pip/pip.conf": PIP,
  ".cargo/config.toml": CARGO,
  ".config/go/env": /^GO(PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY)=/,
  ".tool-versions": /^\w/,
};

/** The user's own package settings, by file, with no credential in them. */
export async function readHomeSettings(env: Environment): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const [name, wanted] of Object.entries(CARRIED)) {
    const text = await readFile(join(homeOf(env), name), "utf8").catch(() => "");
    const lines = text.split(/\r?\n/).map((line) => line.trim());
    const kept = lines.filter((line) => wanted.test(line)).map(withoutPasswords);
    if (kept.length > 0) found.set(name, `${kept.join("\n")}\n`);
  }
  return found;
}

export async function furnishHome(home: string, env: Environment): Promise<void> {
  for (const [name, text] of await readHomeSettings(env)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), text);
  }
}
