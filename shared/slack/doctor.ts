import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import { SLACK } from "../protocol/slack.ts";
import { accessFor, type SlackAccess, slackApi } from "./client.ts";
import { slackDoor } from "./door.ts";
import { SCOPES } from "./manifest.ts";

export const slackCheck: ServiceCheck = {
  ...SLACK,
  door: slackDoor,
  isUsed: ({ config: { slack } }) => (slack.signingSecret ?? slack.token) !== undefined,
  settings: ({ config }) => config.slack,
  check: async (call) => [await checkToken(await accessFor(call))],
};

export async function checkToken(access: SlackAccess): Promise<Verdict> {
  if (access.token.startsWith("xoxe")) {
    return failed(
      "The token expires within 12 hours, since its app has token rotation, which Slack cannot turn off again. Make a new app with `downbeat slack setup`.",
    );
  }
  const api = await slackApi(access);
  const { user, team, bot_id, response_metadata } = await api.auth.test();
  if (!bot_id)
    return failed(`The token is ${user}'s own. Use the app's bot token, which starts with xoxb-.`);
  const missing = SCOPES.filter((scope) => response_metadata?.scopes?.includes(scope) === false);
  if (missing.length > 0)
    return failed(`Give the app these scopes, and install it again: ${missing.join(", ")}.`);
  return { status: "ok", detail: `it signs in as @${user}, in ${team}` };
}
