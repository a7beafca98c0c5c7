import type { Environment } from "../process/environment.ts";
import type { Answer } from "./want.ts";

/** What makes one installation of a tool the one that runs. */
export type Activation = Pick<Answer, "path" | "env">;

export function activate(env: Environment, { path, env: more }: Activation): Environment {
  const changed = Object.entries(more).map(([name, value]) => [name, value ?? undefined]);
  return { ...env, ...Object.fromEntries(changed), PATH: [...path, env.PATH].join(":") };
}
