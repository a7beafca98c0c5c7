import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeError } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { removeFolder } from "../process/remove.ts";
import { contentOf } from "../sandbox/paths.ts";
import { type Activation, activate } from "./activation.ts";
import {
  ask,
  type Candidate,
  type Found,
  findOnMachine,
  lackingParts,
  linkPrograms,
  nameVersion,
  type Place,
  programsIn,
} from "./find.ts";
import { INSTALLERS, type Site } from "./install.ts";
import { TOOLS, toolOf } from "./tools.ts";
import { satisfies } from "./versions.ts";
import { type Answer, describeWant, type Order, type Want } from "./want.ts";

const AS_IT_IS: Activation = { path: [], env: {} };
const SOURCE_NAMES = { npm: "npm", pip: "pip", mise: "mise", conda: "conda-forge" };

type Workplace = Site & Place;
type Provided = Found & { origin: string };

/** Finds or installs each tool. With a repository's files or wants, call it only in a sandbox. */
export async function resolve(
  { wants, folder, project = "" }: Omit<Order, "answer">,
  { env: machine, cwd: root }: Place,
): Promise<Answer> {
  mkdirSync(folder, { recursive: true });
  const scratch = mkdtempSync(join(folder, "scratch-"));
  const answer: Answer = { path: [], env: {}, tools: [] };
  for (const want of wants) {
    // Go, Corepack and rustup choose their version by the folder that they run in.
    const cwd = join(root, want.file === undefined ? project : dirname(want.file));
    const site = { cwd, env: activate(machine, answer), machine, folder, scratch };
    const { runsOn } = toolOf(want.tool);
    const isStranded = wants.some(
      ({ tool }, at) => tool === runsOn && answer.tools[at]?.isMet === false,
    );
    const got = isStranded
      ? `${describeWant(want)}, which needs that ${runsOn}.`
      : await provide(want, site);
    const isMet = typeof got !== "string";
    const detail = isMet ? describeProvided(want, got) : got;
    const { path, env } = isMet ? withHome(want, got, site) : barred(want, detail, site);
    answer.path.unshift(...path);
    Object.assign(answer.env, env);
    answer.tools.push({ isMet, detail });
  }
  for (const spent of [
    scratch,
    ...["conda-packages", "downloads"].map((one) => join(folder, "mise", one)),
  ]) {
    await removeFolder(spent);
  }
  return answer;
}

/** The tool, or else why it cannot be had. */
async function provide(want: Want, site: Workplace): Promise<Provided | string> {
  if (namesPath(want))
    return `${describeWant(want)}. That names a path, and only a published version is installed.`;
  let partial: Provided | undefined;
  for await (const had of findHad(want, site)) {
    const lacking = await lackingParts(want, { cwd: site.cwd, env: activate(site.env, had) });
    if (lacking.length === 0) return had;
    partial ??= { ...had, origin: `${had.origin}, without ${lacking.join(", ")}` };
  }
  const failures: string[] = [];
  for (const source of toolOf(want.tool).sources) {
    try {
      const got = await confirm(want, await INSTALLERS[source](want, site), site);
      const provided = { ...got, origin: `installed from ${SOURCE_NAMES[source]}` };
      writeFileSync(recordsIn(site), JSON.stringify([...readRecords(site), { want, provided }]));
      return provided;
    } catch (error) {
      if (partial !== undefined) return partial;
      failures.push(`From ${SOURCE_NAMES[source]}: ${describeError(error)}`);
    }
  }
  const own = await ask(want.tool, site);
  const has = own === undefined ? "none that runs" : nameVersion(want.tool, own);
  return [
    `${describeWant(want)}. This machine has ${has}, and it could not be installed.`,
    ...failures,
  ].join("\n");
}

/** Otherwise a change could name a folder of its own as the tool that runs its tests. */
function namesPath({ tool, version = "", options = {} }: Want): boolean {
  const path = /(^|:)\s*(\.|~\/|\/(?!\/))|\b(file|path|link):|\.\./;
  return [tool, version, ...Object.values(options)].some((text) => path.test(text));
}

/** What fits with no download: the first on PATH, an earlier install, or another of the machine's. */
async function* findHad(want: Want, site: Workplace): AsyncGenerator<Provided> {
  const { tool } = want;
  const origin = "the machine's";
  const said = await ask(tool, site);
  if (said !== undefined && satisfies(want, said)) yield { ...AS_IT_IS, said, origin };
  for (const record of readRecords(site).filter((one) => one.want.tool === tool)) {
    const fits = satisfies(want, record.provided.said) ?? record.want.version === want.version;
    const again = fits && (await confirm(want, record.provided, site).catch(() => undefined));
    if (again) yield { ...again, origin: "installed earlier" };
  }
  for await (const candidate of findOnMachine(want, site)) {
    yield { path: [folderFor(tool, candidate, site)], env: {}, said: candidate.said, origin };
  }
}

function folderFor(tool: string, { program, isApart }: Candidate, { folder }: Site): string {
  if (isApart) return dirname(program);
  // The pip beside one of several Pythons may be another's.
  const targets =
    tool === "python" ? { python3: program, python: program } : programsIn(tool, dirname(program));
  return linkPrograms(join(folder, "links", encodeURIComponent(tool)), targets);
}

/** An installer's word is not taken for the version. Only a known tool can be asked for it. */
async function confirm(want: Want, { path, env }: Activation, site: Workplace): Promise<Found> {
  if (!Object.hasOwn(TOOLS, want.tool)) return { path, env, said: "" };
  const place = {
    cwd: site.cwd,
    env: activate(site.env, withHome(want, { path, env, said: "" }, site)),
  };
  const said = await ask(want.tool, place);
  if (said === undefined) throw new Error("what was installed does not run here");
  if (satisfies(want, said) === false) throw new Error(`it gave ${nameVersion(want.tool, said)}`);
  return { path, env, said };
}

/** Variables that lead to another installation would undo the choice. */
function withHome({ tool, file }: Want, { path, env, said }: Found, { folder }: Site): Activation {
  const isChosen = path.length > 0;
  const javaHome = /java\.home = (.*?)(\/jre)?$/m.exec(said)?.[1];
  if (javaHome && (isChosen || file)) return { path, env: { ...env, JAVA_HOME: javaHome } };
  if (tool === "go" && isChosen) return { path, env: { ...env, GOROOT: null } };
  if (tool === "maven" && isChosen) return { path, env: { ...env, MAVEN_HOME: null } };
  // The user's own folder of mise cannot be written to.
  if (tool === "mise") return { path, env: { MISE_DATA_DIR: join(folder, "mise"), MISE_YES: "1" } };
  return { path, env };
}

/** So that nothing runs on another version, a pinned tool's programs only say what is wrong. */
function barred({ tool, file }: Want, why: string, { folder }: Site): Activation {
  if (file === undefined) return AS_IT_IS;
  const stubs = linkPrograms(join(folder, "barred", encodeURIComponent(tool)), {});
  const script = `#!/bin/sh\nprintf '%s\\n' '[downbeat] ${why.replaceAll("'", "'\\''")}' >&2\nexit 127\n`;
  for (const name of toolOf(tool).programs.filter((one) => /^\w[\w.+-]*$/.test(one))) {
    writeFileSync(join(stubs, name), script, { mode: 0o755 });
  }
  return { path: [stubs], env: tool === "java" ? { JAVA_HOME: null } : {} };
}

function describeProvided({ tool, version, file }: Want, { said, origin }: Provided): string {
  const name = said === "" ? `${tool} ${version}` : nameVersion(tool, said);
  return `${name} (${origin})${file === undefined ? "" : `, for ${version} in ${file}`}`;
}

function recordsIn({ folder }: Site): string {
  return join(folder, "installed.json");
}

function readRecords(site: Site): { want: Want; provided: Provided }[] {
  const records = parseJson(contentOf(recordsIn(site)) ?? "");
  return Array.isArray(records) ? records : [];
}
