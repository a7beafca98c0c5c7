import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Environment } from "../process/environment.ts";
import { readMirrors, readUsers } from "../registries/mirrors.ts";
import {
  readSettings,
  SYSTEM_GIT,
  SYSTEM_PIP,
  SYSTEM_YARN,
  scrubbedSettings,
  systemNpmrc,
} from "./system-files.ts";
import { homeOf, withoutPasswords } from "./toolchains.ts";

interface Carried {
  /** The machine's files and then the user's, from `~/`. A later one overrides an earlier one. */
  from: string[];
  lines: RegExp;
  /** Where given, a setting must appear once, and this is its name. */
  name?: RegExp;
  /** Whether a value goes on in lines that are indented. */
  folds?: boolean;
}

/** The lines that say where packages come from, whom to trust, and which version of a tool to use. */
const CARRIED: Record<string, Carried> = {
  ".npmrc": {
    from: [...systemNpmrc(), "~/.npmrc"],
    lines: /^((@[\w.-]+:)?registry|cafile|ca|ca\[\]|strict-ssl)\s*=/,
    name: /^ca\[\].*|^[^=\s]+/,
  },
  ".config/pnpm/rc": { from: ["~/.config/pnpm/rc"], lines: /^(@[\w.-]+:)?registry\s*=/ },
  ".yarnrc": { from: [...SYSTEM_YARN, "~/.yarnrc"], lines: /^(registry|cafile)\s/, name: /^\w+/ },
  ".yarnrc.yml": { from: ["~/.yarnrc.yml"], lines: /^(npmRegistryServer|httpsCaFilePath):/ },
  ".config/pip/pip.conf": {
    from: [...SYSTEM_PIP, "~/.pip/pip.conf", "~/.config/pip/pip.conf"],
    lines:
      /^\[\w+\]|^((extra-)?index.url|no.index|find.links|trusted.host|cert|break.system.packages)\s*[=:]/,
    name: /^[\w-]+/,
    folds: true,
  },
  ".cargo/config.toml": {
    from: ["~/.cargo/config", "~/.cargo/config.toml"],
    lines: /^\[(source\.|registries\.|http\])|^(replace-with|registry|index|protocol|cainfo)\s*=/,
  },
  ".config/go/env": {
    from: ["~/.config/go/env"],
    lines: /^GO(PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY)=/,
  },
  ".gitconfig": {
    from: SYSTEM_GIT,
    lines:
      /^\[(url|http|safe|user|init)\b[^\]]*\]$|^(insteadOf|sslCA(Info|Path)|directory|name|email|defaultBranch)\s*=/i,
  },
  ".tool-versions": { from: ["~/.tool-versions"], lines: /^\w/ },
};

/** What every fresh home starts with. What is carried comes after, and so overrides it. */
const DEFAULTS = {
  // So that a test can commit in a repository of its own.
  ".gitconfig": "[user]\nname = Downbeat sandbox\nemail = sandbox@downbeat.invalid\n",
  // pnpm would keep its store in the checkout, since that is another mount than the home.
  ".config/pnpm/rc": "store-dir=~/.local/share/pnpm/store\n",
  ".config/pnpm/config.yaml": "storeDir: ~/.local/share/pnpm/store\n",
};

/** The break before an indented line that starts no setting. */
const FOLD = /\r?\n[ \t]+(?![\s#;[]|[\w-]+\s*(=|:\s))/g;
const CERTIFICATE =
  /^(?:cafile|cert|cainfo|sslCA(?:Info|Path)|httpsCaFilePath|ssl_verify)[\s=:"']+(\/[^"'\n]*)/gim;

/** The user's and the machine's package settings, by a home's file, with no credential in them. */
export function readHomeSettings(env: Environment, root = "/"): Map<string, string> {
  const home = homeOf(env);
  const found = new Map(scrubbedSettings(env, root).map(({ name, text }) => [name, text]));
  const read = (path: string): string =>
    path.startsWith("~/") ? readUsers(env, path.slice(2)) : readSettings(join(root, path));
  const byLines = Object.entries(CARRIED).map(
    ([name, carried]) => [name, merge(carried.from.map(read), carried)] as const,
  );
  for (const [name, saved] of [...byLines, ...readMirrors(env, found)]) {
    const text = withoutPasswords(saved);
    // In a sandbox, ~ is the fresh home.
    if (text !== "")
      found.set(
        name,
        text.replace(/(?<=[\s="'])~(?=\/)/g, () => home),
      );
  }
  return found;
}

/** The authorities' certificates that those settings name, which a sandbox must be able to read. */
export function certificatesInSettings(env: Environment, root = "/"): string[] {
  return [...readHomeSettings(env, root).values()].flatMap((text) =>
    [...text.matchAll(CERTIFICATE)].flatMap(([, path]) => path?.trim() ?? []),
  );
}

export async function writeHomeSettings(home: string, env: Environment): Promise<void> {
  const settings = readHomeSettings(env);
  for (const [name, text] of Object.entries(DEFAULTS)) {
    settings.set(name, text + (settings.get(name) ?? ""));
  }
  for (const [name, text] of settings) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), text);
  }
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trim());
}

/** The wanted lines of the wanted sections, each section once. */
function merge(texts: string[], { lines, name, folds }: Carried): string {
  const sections = new Map<string, Map<string, string>>([["", new Map()]]);
  for (const text of texts) {
    let section = "";
    for (const line of linesOf(folds ? text.replace(FOLD, " ") : text)) {
      if (line.startsWith("[")) section = line;
      else if (lines.test(line) && (section === "" || lines.test(section))) {
        const kept = sections.get(section) ?? new Map<string, string>();
        sections.set(section, kept.set(name?.exec(line)?.[0] ?? line, line));
      }
    }
  }
  const all = [...sections].flatMap(([section, kept]) => [section, ...kept.values()]);
  return all.flatMap((line) => line && `${line}\n`).join("");
}
