import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { HostPattern, hostOf, patternFor } from "../shared/protocol/hosts.ts";
import type { Commands } from "../shared/protocol/suite.ts";
import type { Tree } from "./git/tree.ts";
import { type Environment, toolchainEnvironment } from "./process/environment.ts";
import { readHomeSettings } from "./sandbox/home-settings.ts";

const ASK_MS = 15_000;
const MAX_HOSTS = 20;
const URLS = /https?:\/\/[^\s"',|)]+/g;

/** No registry is named here. Each package manager is asked, or its settings are read. */
interface PackageManager {
  setup: RegExp;
  /** Commands that print its registry. They are run outside the repository, whose code they could load. */
  ask: { argv: string[]; answer?: RegExp }[];
  homeFiles: RegExp;
  /** Committed files, and the lines of them that name a registry. */
  files: Record<string, RegExp>;
}

const MANAGERS: PackageManager[] = [
  {
    setup: /\b(npm|pnpm|yarn|bun)\b/,
    ask: [{ argv: ["npm", "config", "get", "registry"] }],
    homeFiles: /npmrc|yarnrc/,
    files: {
      ".npmrc": /^\s*(@[\w.-]+:)?registry\s*=.*/gm,
      ".yarnrc.yml": /^\s*npmRegistryServer:.*/gm,
      "yarn.lock": /^\s*resolved "https?:\S+\.tgz/gm,
    },
  },
  {
    setup: /\b(pip|uv|poetry)\b/,
    ask: [
      { argv: ["python3", "-m", "pip", "config", "get", "global.index-url"] },
      {
        argv: ["python3", "-m", "pip", "download", "--help"],
        answer: /--index-url[^(]*\(default[^)]*/,
      },
    ],
    homeFiles: /pip/,
    files: {
      "uv.lock": /\b(registry|url) = "\S+/g,
      "poetry.lock": /^url = .*/gm,
      "requirements.txt": /^\s*(-i|--(extra-)?index-url)\b.*/gm,
    },
  },
  { setup: /\bgo\b/, ask: [{ argv: ["go", "env", "GOPROXY"] }], homeFiles: /go\/env/, files: {} },
  {
    setup: /\bcargo\b/,
    ask: [],
    homeFiles: /cargo/,
    files: { ".cargo/config.toml": /^\s*(registry|index)\s*=.*/gm },
  },
];

export interface Proposal {
  /** From the settings of whoever runs Downbeat. */
  own: string[];
  /** With those that the repository names, which only a person should allow. */
  all: string[];
}

/** The hosts that a setup command seems to need. */
export async function detectHosts(
  tree: Tree,
  { setup = "" }: Commands,
  place: { env: Environment; cwd: string },
): Promise<Proposal> {
  const managers = MANAGERS.filter((manager) => manager.setup.test(setup));
  const own = hostsIn((await Promise.all(managers.map((one) => ownSettings(one, place)))).flat());
  const committed = await Promise.all(
    managers
      .flatMap(({ files }) => Object.entries(files))
      .map(async ([path, lines]) => (await tree.read(path)).match(lines) ?? []),
  );
  return { own, all: [...new Set([...own, ...hostsIn(committed.flat())])].slice(0, MAX_HOSTS) };
}

async function ownSettings(
  { ask, homeFiles }: PackageManager,
  { env, cwd }: { env: Environment; cwd: string },
): Promise<string[]> {
  const files = [...(await readHomeSettings(env))].filter(([name]) => homeFiles.test(name));
  const texts = files.map(([, text]) => text);
  // Wide, so that no address is broken over lines.
  const options = { cwd, env: { ...toolchainEnvironment(env), COLUMNS: "500" }, timeout: ASK_MS };
  for (const {
    argv: [program = "", ...args],
    answer = /.*/s,
  } of ask) {
    const reply = await promisify(execFile)(program, args, options).catch(() => undefined);
    const said = reply && answer.exec(reply.stdout)?.[0];
    if (said) return [said, ...texts];
  }
  return texts;
}

function hostsIn(texts: string[]): string[] {
  const urls = texts.flatMap((text) => text.match(URLS) ?? []).filter((url) => URL.canParse(url));
  const hosts = urls.flatMap((url) => {
    const [hostname = "", port] = hostOf(url).split(":");
    return HostPattern.safeParse(patternFor(hostname, Number(port))).data ?? [];
  });
  return [...new Set(hosts)];
}
