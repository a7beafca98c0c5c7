import { createHash } from "node:crypto";

// Engines call a tool `mcp__<server>__<tool>`. Providers take 64 letters, digits, _ and -.

const MAX_CHARACTERS = 64;
const SERVER_CHARACTERS = 24;
const HASH_CHARACTERS = 6;

export function qualifiedName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`;
}

/** The names by which agents know these servers. */
export function serverNames(names: string[]): string[] {
  return fitAll(names, SERVER_CHARACTERS);
}

/** The same for the tools of one server, given the name by which agents know it. */
export function toolNames(server: string, names: string[]): string[] {
  return fitAll(names, MAX_CHARACTERS - qualifiedName(server, "").length);
}

function fitAll(names: string[], room: number): string[] {
  const safe = names.map((name) => name.replace(/[^\w-]/g, "_").replace(/_+/g, "_"));
  return safe.map((name, at) => {
    if (name !== "" && name.length <= room && safe.indexOf(name) === at) return name;
    const hash = createHash("sha256").update(`${at} ${names[at]}`).digest("hex");
    return `${name.slice(0, room - HASH_CHARACTERS - 1)}-${hash.slice(0, HASH_CHARACTERS)}`;
  });
}
