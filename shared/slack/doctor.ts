import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { SLACK } from "../protocol/slack.ts";
import { accessFor, type SlackAccess, slackApi } from "./client.ts";
import { slackDoor } from "./door.ts";
import { SCOPES } from "./manifest.ts";
import { isRotating } from "./refresh.ts";
import { ageOf, readRotation, readTrouble } from "./renewal.ts";

export const slackCheck: ServiceCheck = {
  ...SLACK,
  door: slackDoor,
  isUsed: ({ config: { slack } }) => (slack.signingSecret ?? slack.token) !== undefined,
  settings: ({ config }) => config.slack,

  async check(call) {
    const access = await accessFor(call);
    return [await (isRotating(access.token) ? checkRotating(call, access) : checkToken(access))];
  },
};

/** A refresh token cannot be tried without being used up, so the latest renewal speaks for it. */
async function checkRotating(
  { ports, config, signal }: ServiceCall,
  access: SlackAccess,
): Promise<Verdict> {
  const { bot } = await readRotation(ports, config.slack);
  const age = await ageOf(ports, config.slack, bot, signal);
  const trouble = age === "fresh" ? undefined : await readTrouble(ports);
  if (trouble !== undefined) return failed(trouble);
  if (age === "refused")
    return {
      status: "warning",
      detail: "The token has expired. The org renews it as soon as it runs.",
    };
  const verdict = await checkToken(access);
  if (verdict.status !== "ok") return verdict;
  return { ...verdict, detail: `${verdict.detail}, with a token that is renewed every six hours` };
}

export async function checkToken(access: SlackAccess): Promise<Verdict> {
  const api = await slackApi(access);
  const { user, team, bot_id, response_metadata } = await api.auth.test();
  if (!bot_id)
    return failed(`The token is ${user}'s own. Use the app's bot token, which starts with xoxb-.`);
  const missing = SCOPES.filter((scope) => response_metadata?.scopes?.includes(scope) === false);
  if (missing.length > 0)
    return failed(`Give the app these scopes, and install it again: ${missing.join(", ")}.`);
  return { status: "ok", detail: `it signs in as @${user}, in ${team}` };
}
