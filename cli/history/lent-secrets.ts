import type { Environment } from "../../runner-image/process/environment.ts";
import type { Secrets } from "../../shared/kernel/core/ports.ts";

const PREFIX = "DOWNBEAT_SECRET_";

export const HOW_TO_LEND = `A deployed org gives out no secret. Export each as ${PREFIX}<NAME>.`;

/** For a deployed org's references. They must not reach any variable that the user did not mean. */
export function lentSecrets(env: Environment): Secrets {
  const refuse = (): Promise<void> => Promise.reject(new Error("A replay stores no secret."));
  return {
    async resolve(reference) {
      const [, name = ""] = reference.split("/");
      return env[PREFIX + name.replaceAll("-", "_")]?.trim() || undefined;
    },
    put: refuse,
    remove: refuse,
  };
}
