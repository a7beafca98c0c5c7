import { dirname, join } from "node:path";
import { textAt } from "../../shared/detection/formats.ts";
import { type Manager, readGradleScripts, urlsIn } from "../../shared/detection/hosts.ts";
import type { Tree } from "../../shared/detection/tree.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { contentOf, entriesOf } from "../sandbox/paths.ts";
import { newestFirst } from "../toolchains/versions.ts";
import { gradleHomeOf } from "./mirrors.ts";
import { overhear } from "./overhear.ts";
import type { Question, Tools } from "./tools.ts";

// No registry is named here. Each package manager is asked, offline, and then its registry is.

export interface Registry {
  url: string;
  /** A document of the registry's, and the addresses in it from which packages are downloaded. */
  index?: { path: string; downloads(text: string): string[] };
  /** The path of a download, which may be redirected to other storage. */
  sample?: string;
}

/** Gives nothing if the tool is not installed. */
type Ask = (tools: Tools, projects: Tree[]) => Promise<Registry[]>;

export const REGISTRIES: Record<Manager, Ask> = {
  npm,
  yarn,
  pip,
  uv,
  poetry,
  go,
  cargo,
  maven,
  gradle,
};

/** The tools without which a manager's registry cannot be learned. Node is always there. */
export const ANSWERED_BY: Record<Manager, string[]> = {
  npm: [],
  yarn: ["yarn"],
  pip: ["python"],
  uv: ["python"],
  poetry: ["python"],
  go: ["go"],
  cargo: ["rust"],
  maven: ["java", "maven"],
  gradle: ["java", "gradle"],
};

const LONE_URL = /^https?:\S+$/gm;

function at(texts: string[], more?: Omit<Registry, "url">): Registry[] {
  return urlsIn(texts).map((url) => ({ url: url.replace(/\/?$/, "/"), ...more }));
}

async function firstAnswer({ ask }: Tools, questions: Question[]): Promise<string[]> {
  for (const question of questions) {
    const answer = await ask(question);
    if (answer.length > 0) return answer;
  }
  return [];
}

async function npm(tools: Tools): Promise<Registry[]> {
  const questions = ["npm", "pnpm"].map((program) => ({
    argv: [program, "config", "get", "registry"],
    answer: LONE_URL,
  }));
  const own = tools.settings(/npmrc|pnpm\/rc|bunfig|^(BUN_CONFIG|COREPACK_NPM)_REGISTRY$/);
  return at([...(await firstAnswer(tools, questions)), ...own]);
}

/** Where Yarn is not installed, Node's Corepack knows its registry, from which it would get it. */
async function yarn(tools: Tools): Promise<Registry[]> {
  const questions = ["registry", "npmRegistryServer"].map((key) => ({
    argv: ["yarn", "config", "get", key],
    answer: LONE_URL,
  }));
  const said = await firstAnswer(tools, questions);
  const corepack = join(
    dirname(process.execPath),
    "../lib/node_modules/corepack/dist/lib/corepack.cjs",
  );
  const known =
    said.length > 0 ? said : contentOf(corepack)?.match(/https:\/\/[^/"]+(?=\/yarn\/-\/yarn-)/);
  return at([...(known ?? []), ...tools.settings(/yarnrc|^YARN_/)]);
}

const SIMPLE_INDEX: Omit<Registry, "url"> = {
  index: {
    path: "pip/",
    downloads: (page) => page.match(/(?<=href=["'])https?:[^"']+/g)?.slice(-1) ?? [],
  },
};

/** Debian's Python has no pip outside a virtual environment. */
function askPip(tools: Tools, options: string, env?: Question["env"]): Promise<string[]> {
  const help = `-m pip ${options} download --help`;
  const script = `python3 ${help} || { python3 -m venv v && v/bin/python ${help}; }`;
  const answer = /(?<=--index-url <url>[^(]*\(default\s+)[^)]+/g;
  return tools.ask({ argv: ["sh", "-c", script], answer, env });
}

async function pip(tools: Tools): Promise<Registry[]> {
  const own = tools.settings(/pip\.conf|^PIP_\w*INDEX_URL$/);
  return at([...(await askPip(tools, "")), ...own], SIMPLE_INDEX);
}

/** The index that pip has with no settings is Poetry's too, which reads none of pip's. */
async function poetry(tools: Tools): Promise<Registry[]> {
  return at(await askPip(tools, "--isolated", { PIP_CONFIG_FILE: "/dev/null" }), SIMPLE_INDEX);
}

async function uv(tools: Tools): Promise<Registry[]> {
  const own = at(tools.settings(/uv\.toml|^UV_\w*INDEX/), SIMPLE_INDEX);
  const replacesDefault = /^(index-url\s*=|default\s*=\s*true)/m.test(
    tools.settings(/uv\.toml/).join("\n"),
  );
  if (replacesDefault || tools.settings(/^UV_(DEFAULT_INDEX|INDEX_URL)$/).length > 0) return own;
  const argv = ["uv", "pip", "install", "--help"];
  const said = await tools.ask({ argv, answer: /(?<=by\s+default:\s+<)https?:[^>]+/g });
  return [...own, ...(said.length > 0 ? at(said, SIMPLE_INDEX) : await poetry(tools))];
}

/** A proxy may send large modules on to other storage, and a toolchain is one. */
const LARGE_MODULE = "golang.org/toolchain/@v/v0.0.1-go1.21.0.linux-amd64.zip";

async function go({ ask }: Tools): Promise<Registry[]> {
  const [text = ""] = await ask({
    argv: ["go", "env", "-json", "GOPROXY", "GOSUMDB"],
    answer: /^\{.*^\}/gms,
  });
  const settings = parseJson(text);
  // The checksum database is a name, a name with its key, or those and then an address.
  const [database = "", url] = textAt(settings, "GOSUMDB").split(/\s+/);
  const sums = ["", "off"].includes(database) ? [] : [url ?? `https://${database.split("+")[0]}`];
  return [...at([textAt(settings, "GOPROXY")], { sample: LARGE_MODULE }), ...at(sums)];
}

/** Cargo has no command that prints its index, so it is watched as it tries to go there. */
async function cargo({ ask, settings }: Tools): Promise<Registry[]> {
  const asked = await overhear((proxy) =>
    ask({
      argv: ["cargo", "generate-lockfile"],
      files: {
        "Cargo.toml":
          '[package]\nname = "a"\nversion = "0.0.0"\n[workspace]\n[dependencies]\nb = "1"\n',
        "src/lib.rs": "",
      },
      env: { CARGO_HTTP_PROXY: proxy, CARGO_NET_RETRY: "0", NO_PROXY: "", no_proxy: "" },
    }),
  );
  const said = asked.slice(0, 1).map((url) => url.replace(/config\.json$/, ""));
  const own = settings(/\.cargo\/config/);
  const sparse = own.flatMap((text) => text.match(/(?<=sparse\+)\S+/g) ?? []);
  const downloads = (text: string): string[] => [textAt(parseJson(text), "dl")];
  return [...at([...said, ...sparse], { index: { path: "config.json", downloads } }), ...at(own)];
}

/** Maven's debugging output lists the repositories of the super POM, with mirrors put in. */
async function maven({ ask, settings }: Tools): Promise<Registry[]> {
  const names = "<groupId>a</groupId><artifactId>a</artifactId><version>1</version>";
  const said = await ask({
    argv: ["mvn", "--batch-mode", "--offline", "--debug", "validate"],
    files: { "pom.xml": `<project><modelVersion>4.0.0</modelVersion>${names}</project>` },
    env: { MAVEN_OPTS: "-Duser.home=." },
    answer: /(?<=Repositories \((dependencies|plugins)\)\s*: ).*/g,
  });
  return at([...said, ...settings(/settings\.xml/)]).filter(
    ({ url }) => new URL(url).hostname !== "0.0.0.0",
  );
}

/** The portal sends a plugin's files on to other storage. Gradle itself publishes this one. */
const PLUGIN = "com/gradle/publish/plugin-publish-plugin/1.2.1/plugin-publish-plugin-1.2.1.jar";

async function gradle(tools: Tools, projects: Tree[]): Promise<Registry[]> {
  const scripts = (await Promise.all(projects.map(readGradleScripts))).join("\n");
  const names = [
    "mavenCentral",
    "gradlePluginPortal",
    ...(/\bgoogle\s*[({]/.test(scripts) ? ["google"] : []),
  ];
  const lines = names.map(
    (name) => `println "${name} " + pluginManagement.repositories.${name}().url`,
  );
  const questions = ["gradle", ...wrappedGradles(tools)].map((program) => ({
    argv: [program, "--offline", "--no-daemon", "--quiet", "--gradle-user-home=.gradle", "help"],
    files: { "settings.gradle": lines.join("\n") },
    answer: /^\w+ https?:\S+$/gm,
  }));
  const said = await firstAnswer(tools, questions);
  const own = said.flatMap((line) =>
    at([line], line.includes("Portal ") ? { sample: PLUGIN } : {}),
  );
  return [...(own.length > 0 ? own : await maven(tools)), ...at(tools.settings(/^\.gradle\//))];
}

/** The latest Gradle that a wrapper has downloaded for the user, who may have no other. */
function wrappedGradles({ env }: Tools): string[] {
  const inside = (folder: string): string[] =>
    entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
  const installs = inside(join(gradleHomeOf(env), "wrapper/dists"))
    .flatMap(inside)
    .flatMap(inside);
  return newestFirst(installs)
    .slice(0, 1)
    .map((folder) => join(folder, "bin/gradle"));
}
