import { join } from "node:path";
import { DomUtils, ElementType, parseDocument } from "htmlparser2";
import { stringify } from "smol-toml";
import { isTable, type Table, tableAt, tomlOf } from "../../shared/detection/formats.ts";
import type { Environment } from "../process/environment.ts";
import { contentOf, entriesOf } from "../sandbox/paths.ts";
import { homeOf } from "../sandbox/toolchains.ts";

// The user's settings that are not made of lines. Only what is known to name a mirror is copied, so
// that a kind of credential which is unknown here stays behind.

const MAVEN = ".m2/settings.xml";
const UV = ".config/uv/uv.toml";

/** The variables that move a folder of the home elsewhere. */
const MOVED_BY: Record<string, string> = { ".cargo": "CARGO_HOME", ".config": "XDG_CONFIG_HOME" };

/** One of the user's settings files, by its usual place in a home. */
export function readUsers(env: Environment, name: string): string {
  const [folder = "", ...rest] = name.split("/");
  const moved = env[MOVED_BY[folder] ?? ""];
  const text = (moved && contentOf(join(moved, ...rest))) || contentOf(join(homeOf(env), name));
  return text?.replace(/^\uFEFF/, "") ?? "";
}

export function gradleHomeOf(env: Environment): string {
  return env.GRADLE_USER_HOME || join(homeOf(env), ".gradle");
}

/** By a home's file. `machine` has the machine's own settings that go to the same files. */
export function readMirrors(env: Environment, machine: Map<string, string>): Map<string, string> {
  const read = (name: string): string => readUsers(env, name);
  const [maven, uv] = [read(MAVEN), keep(tomlOf(read(UV)), UV_KEYS)];
  const bun = keep({ install: tableAt(tomlOf(read(".bunfig.toml")), "install") }, BUN_KEYS);
  const files: [string, string][] = [
    [MAVEN, maven && mavenSettings([maven, machine.get(MAVEN) ?? ""])],
    [UV, isEmpty(uv) ? "" : stringify({ ...tomlOf(machine.get(UV) ?? ""), ...uv })],
    [".bunfig.toml", isEmpty(tableAt(bun, "install")) ? "" : stringify(bun)],
    ...gradleScripts(gradleHomeOf(env)),
  ];
  return new Map(files.filter(([, text]) => text !== ""));
}

const UV_KEYS =
  /^(pip|(extra-)?index(-url|-strategy)?|name|url|default|explicit|format|native-tls|allow-insecure-host)$/;
const BUN_KEYS = /^(install|registry|url|cafile)$/;

function keep(table: Table, keys: RegExp): Table {
  const inner = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inner) : isTable(value) ? keep(value, keys) : value;
  const entries = Object.entries(table).filter(([key]) => keys.test(key));
  return Object.fromEntries(entries.map(([key, value]) => [key, inner(value)]));
}

function isEmpty(table: Table): boolean {
  return Object.keys(table).length === 0;
}

type XmlNode = ReturnType<typeof parseDocument>["children"][number];

const MAVEN_ELEMENTS = new Set(
  `mirror id url mirrorOf layout blocked profile activation activeByDefault activeProfile
  repositories repository pluginRepositories pluginRepository releases snapshots enabled`.split(
    /\s+/,
  ),
);

/** The first mirror that matches is used, so the user's come first. */
function mavenSettings(texts: string[]): string {
  const documents = texts.map((text) =>
    parseDocument(text, { xmlMode: true, decodeEntities: false }),
  );
  const lists = ["mirrors", "profiles", "activeProfiles"].map((name) => {
    const found = documents.flatMap((document) => DomUtils.getElementsByTagName(name, document));
    const items = found.flatMap(({ children }) => children.map(copyOf)).join("");
    return items && `<${name}>${items}</${name}>\n`;
  });
  return lists.some(Boolean) ? `<settings>\n${lists.join("")}</settings>\n` : "";
}

function copyOf(node: XmlNode): string {
  if (node.type !== ElementType.Tag || !MAVEN_ELEMENTS.has(node.name)) return "";
  const isLeaf = !node.children.some(({ type }) => type === ElementType.Tag);
  const inside = isLeaf ? DomUtils.textContent(node).trim() : node.children.map(copyOf).join("");
  // No property or variable of the user's is there to fill in an address.
  const isUnresolved =
    /^(mirror|repository|pluginRepository)$/.test(node.name) && inside.includes("${");
  return isUnresolved ? "" : `<${node.name}>${inside}</${node.name}>`;
}

const NOT_SELF_CONTAINED =
  /credential|passw|token|secret|key|auth|header|getenv|propert|initscript|apply\s*\(?\s*from|~\//i;

/** Gradle's mirrors are code, which cannot be cut up: a script is copied whole, or not at all. */
function gradleScripts(home: string): [string, string][] {
  const names = ["init.gradle", "init.gradle.kts"];
  names.push(...entriesOf(join(home, "init.d")).map(({ name }) => `init.d/${name}`));
  return names.flatMap((name): [string, string][] => {
    const text = contentOf(join(home, name)) ?? "";
    const isMirror = /\brepositories\b/.test(text) && !NOT_SELF_CONTAINED.test(text);
    return isMirror ? [[`.gradle/${name}`, text]] : [];
  });
}
