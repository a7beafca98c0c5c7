import { mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { clipAtWord } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";
import type { Activation } from "./activation.ts";
import { ask, capture, linkPrograms, programsIn } from "./find.ts";
import { type Source, toolOf } from "./tools.ts";
import { requestFor } from "./versions.ts";
import type { Want } from "./want.ts";

/** The Dockerfile installs the same. */
export const MISE_VERSION = "2026.9.15";
const MISE_PACKAGE = `@jdxcode/mise-${process.platform}-${process.arch}`;

export interface Site {
  /** With the tools that have been provided so far. */
  env: Environment;
  /** Without them. */
  machine: Environment;
  /** What stays, and what goes when all is installed. No command here runs in the checkout. */
  folder: string;
  scratch: string;
}

export const INSTALLERS: Record<Source, (want: Want, site: Site) => Promise<Activation>> = {
  npm: byNpm,
  pip: byPip,
  mise: byMise,
  conda: byConda,
};

async function run(argv: string[], { env, scratch }: Site): Promise<string> {
  const { isOk, text } = await capture(argv, { env, cwd: scratch });
  if (isOk) return text.trim();
  const lines = text.split("\n").filter((line) => line.trim());
  const errors = lines.filter(
    (line) => /^(\w+ )?error/i.test(line) && !/Version:|--verbose|log of this/.test(line),
  );
  throw new Error(
    clipAtWord((errors.length > 0 ? errors.slice(0, 3) : lines.slice(-3)).join(" "), 400),
  );
}

function freshFolder(parent: string, tool: string): string {
  return mkdtempSync(join(parent, `${tool}-`));
}

async function npmInstall(spec: string, prefix: string, site: Site): Promise<string> {
  writeFileSync(join(prefix, "package.json"), "{}");
  const flags = ["--no-audit", "--no-fund", `--cache=${join(site.scratch, "npm")}`];
  await run(["npm", "install", ...flags, `--prefix=${prefix}`, "--", spec], site);
  return join(prefix, "node_modules/.bin");
}

async function byNpm(want: Want, site: Site): Promise<Activation> {
  const { tool } = want;
  const { version } = requestFor(want, tool === "mise" ? MISE_VERSION : toolOf(tool).usual);
  // From version 2 on, Yarn has another package.
  const isBerry = tool === "yarn" && !/^[01](\.|$)/.test(version);
  const name = isBerry ? "@yarnpkg/cli-dist" : tool === "mise" ? MISE_PACKAGE : tool;
  const bin = await npmInstall(`${name}@${version}`, freshFolder(site.folder, tool), site);
  return { path: [bin], env: {} };
}

async function byPip(want: Want, site: Site): Promise<Activation> {
  const { tool } = want;
  const { version } = requestFor(want);
  const home = freshFolder(site.folder, tool);
  const spec =
    version === "latest" ? tool : `${tool}==${version}${/^[\d.]+$/.test(version) ? ".*" : ""}`;
  await run(["python3", "-m", "venv", home], site);
  await run(
    [join(home, "bin/python"), "-m", "pip", "install", "--quiet", "--no-cache-dir", "--", spec],
    site,
  );
  return {
    path: [linkPrograms(join(home, "programs"), programsIn(tool, join(home, "bin")))],
    env: {},
  };
}

/** mise reads no file of the repository's or the user's, so it runs none of their hooks. */
async function startMise(
  spec: string,
  site: Site,
): Promise<(...args: string[]) => Promise<string>> {
  const { folder, scratch } = site;
  const env = {
    // Node and conda-forge list their own versions, and so need no further host.
    MISE_USE_VERSIONS_HOST: /^(node|conda)\b/.test(spec) ? "0" : "1",
    MISE_USE_VERSIONS_HOST_TRACK: "0",
    // A build from source takes many minutes, and silently leaves out what has no headers.
    MISE_PYTHON_COMPILE: "false",
    MISE_RUBY_COMPILE: "false",
    MISE_HTTP_RETRIES: "1",
    ...site.env,
    PATH: `${join(scratch, "node_modules/.bin")}:${site.env.PATH}`,
    MISE_NO_CONFIG: "1",
    MISE_YES: "1",
    MISE_LOG_LEVEL: "error",
    MISE_DATA_DIR: join(folder, "mise"),
    MISE_RUSTUP_HOME: join(folder, "rustup"),
    MISE_CARGO_HOME: join(folder, "cargo"),
    RUSTUP_HOME: undefined,
    CARGO_HOME: undefined,
    ...Object.fromEntries(
      ["CONFIG", "CACHE", "STATE"].map((one) => [`MISE_${one}_DIR`, join(scratch, one)]),
    ),
  };
  if ((await ask("mise", { env, cwd: scratch })) === undefined) {
    // The machine's own npm, since the repository's Node may be too old for it, or be missing.
    await npmInstall(`${MISE_PACKAGE}@${MISE_VERSION}`, scratch, {
      ...site,
      env: site.machine,
    }).catch((cause) => {
      throw new Error("mise itself cannot be had from npm", { cause });
    });
  }
  return (...args) => run(["mise", ...args], { ...site, env });
}

async function miseInstall(spec: string, site: Site): Promise<Activation> {
  const mise = await startMise(spec, site);
  await mise("install", "--", spec);
  const [json = ""] = /^\{.*^\}/ms.exec(await mise("env", "--json", "--", spec)) ?? [];
  const { PATH = "", ...env } = JSON.parse(json) as Record<string, string>;
  const before = new Set(site.env.PATH?.split(":"));
  const path = PATH.split(":").filter((one) => !before.has(one) && !one.startsWith(site.scratch));
  // Cargo's home stays where the cache knows it, and a Go that switches needs no fixed root.
  const kept = Object.entries(env).filter(
    ([name]) => !/^(CARGO_HOME|GO(ROOT|BIN|PATH))$/.test(name),
  );
  return { path, env: Object.fromEntries(kept) };
}

function byMise(want: Want, site: Site): Promise<Activation> {
  const { tool, options = {} } = want;
  const { version, vendor } = requestFor(want, toolOf(tool).usual);
  const settings = Object.entries(options).map(
    ([name, value]) => `${name}=${JSON.stringify(value)}`,
  );
  const isKnown = toolOf(tool).sources.length > 1;
  // mise's default builds of Java stop at each version's first half year.
  const java = vendor === undefined ? `temurin-${version}` : want.version;
  const request = tool === "java" ? java : isKnown ? version : want.version;
  return miseInstall(`${tool}${settings.length > 0 ? `[${settings}]` : ""}@${request}`, site);
}

async function byConda(want: Want, site: Site): Promise<Activation> {
  const { tool } = want;
  const { conda = tool, usual, runsOn } = toolOf(tool);
  let { version } = requestFor(want, usual);
  if (version === "stable") version = "latest";
  if (version.startsWith("lts"))
    version = await (await startMise(tool, site))("tool-alias", "get", tool, version);
  const activation = await miseInstall(`conda:${conda}@${version}`, site);
  if (runsOn === undefined) return activation;
  // The package brings a runtime of its own, which must not take the place of the repository's.
  const bin = join(dirname(activation.path[0] ?? ""), "bin");
  return { path: [linkPrograms(freshFolder(site.folder, tool), programsIn(tool, bin))], env: {} };
}
