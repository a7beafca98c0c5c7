import type { AuthTestResponse } from "@slack/web-api";
import type { TrackerConnector } from "../kernel/core/connector.ts";
import { SLACK } from "../protocol/slack.ts";
import { accessFor, slackApi } from "./client.ts";
import { slackTracker } from "./tracker.ts";

export function slackConnector(): TrackerConnector {
  // Whose a token is never changes, and every reply in every thread needs to know it.
  let known: { key: string; us: AuthTestResponse } | undefined;
  return {
    ...SLACK,
    settings: ({ slack }) => slack,

    async open(call) {
      const access = await accessFor(call);
      const key = `${access.apiUrl} ${access.token}`;
      const api = await slackApi(access);
      if (known?.key !== key) known = { key, us: await api.auth.test() };
      return slackTracker(api, access, known.us);
    },
  };
}
