import { isReference } from "../../protocol/variables.ts";
import { digest } from "../core/digest.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { type GoalState, rootOf } from "../goal/state.ts";
import { wantsJudgeOnly } from "../org/repositories/describe.ts";
import { trustOf } from "../trust/posture.ts";

/** Enough to notice that a secret has changed, and too little to confirm a guess at it. */
const SECRET_HASH_CHARACTERS = 4;

/** A hash of all in the ledger that can change a baseline's result. */
export function settingsKey(state: GoalState): string {
  const { org, goal, repo } = state;
  const { url, commands, knownFailures, lfsPointers, env, setupEnv, services } = repo;
  const { sandbox, setupCache, historyDepth, commandTimeoutSeconds, beatTimeoutSeconds } =
    org.config;
  return digest(
    JSON.stringify([
      [goal.repo, url, goal.base, trustOf(state, rootOf(state)), goal.replay !== undefined],
      [commands.setup, commands.test, commands.checks, knownFailures, wantsJudgeOnly(state)],
      [env, setupEnv, services, lfsPointers, repo.image, commands.hooks],
      [sandbox, setupCache, historyDepth, commandTimeoutSeconds, beatTimeoutSeconds],
    ]),
  );
}

/** A hash of the settings, the values of the secrets that they name, and the runners' programs. */
export async function baselineKey(draft: GoalDraft): Promise<{ id: string; settings: string }> {
  const { launcher, secrets } = draft.command.ports;
  const { env, setupEnv, services = {} } = draft.repo;
  const references = [env, setupEnv, ...Object.values(services).map((service) => service.env)]
    .flatMap((variables) => Object.values(variables ?? {}))
    .filter(isReference);
  const values = await Promise.all(references.map((reference) => secrets.resolve(reference)));
  const secretsKey = digest(JSON.stringify(values)).slice(0, SECRET_HASH_CHARACTERS);
  const settings = settingsKey(draft);
  return {
    id: digest(
      JSON.stringify([settings, secretsKey, await launcher.toolchain?.(draft.repo.image)]),
    ),
    settings,
  };
}
