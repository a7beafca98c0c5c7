import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Assignment } from "../../shared/protocol/runner.ts";
import { toolchainEnvironment } from "../process/environment.ts";
import type { SandboxSpec } from "../sandbox/backend.ts";
import { readHomeSettings } from "../sandbox/home-settings.ts";
import { entriesOf, statOf } from "../sandbox/paths.ts";

/** Raise this when an entry's meaning changes. Old entries are then simply never found. */
const LAYOUT = 3;

function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

/**
 * The key covers the goal's baseline, since the same manifests can install other versions on
 * another day. It also covers the command and its variables.
 */
export function keyOf({ baselineBeat, commands, env, setupEnv, secrets }: Assignment): string {
  const unresolved = (variables: Record<string, string>): string[][] =>
    Object.entries(variables).map(([name, value]) => [
      name,
      secrets.find((secret) => secret.value === value)?.reference ?? value,
    ]);
  return hashOf([LAYOUT, baselineBeat, commands.setup, unresolved(env), unresolved(setupEnv)]);
}

/** A hash that differs wherever a command could find other programs, or other registries. */
export async function toolchainOf(spec: Pick<SandboxSpec, "choice" | "env">): Promise<string> {
  const { choice, env } = spec;
  return hashOf([
    [process.platform, process.arch, choice.backend, choice.imageId],
    { ...toolchainEnvironment(env), HOME: undefined },
    programsOn(env.PATH),
    [...readHomeSettings(env)],
  ]);
}

/** The list of programs tells one image from another, and a laptop from itself once upgraded. */
function programsOn(path = ""): string[] {
  return path
    .split(":")
    .flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)))
    .map((file) => `${file} ${stampOf(file)}`)
    .sort();
}

function stampOf(file: string): string {
  const stats = statOf(file);
  return stats ? `${stats.size} ${stats.mtimeMs}` : "";
}
