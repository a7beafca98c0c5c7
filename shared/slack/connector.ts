import type { AuthTestResponse } from "@slack/web-api";
import { Renewal } from "../connector/renewal.ts";
import type { TrackerConnector } from "../kernel/core/connector.ts";
import { SLACK } from "../protocol/slack.ts";
import { accessFor, slackApi } from "./client.ts";
import { keepTokenFresh } from "./renewal.ts";
import { slackTracker } from "./tracker.ts";

export function slackConnector(): TrackerConnector {
  // Whose a token is never changes, and every reply in every thread needs to know it.
  let known: { key: string; us: AuthTestResponse } | undefined;
  const renewal = new Renewal(SLACK.title);
  return {
    ...SLACK,
    settings: ({ slack }) => slack,
    sweep: (ports) => keepTokenFresh(ports, renewal),

    async open(call) {
      const access = await accessFor(call);
      const key = `${access.apiUrl} ${access.token}`;
      const api = await slackApi(access);
      if (known?.key !== key) known = { key, us: await api.auth.test() };
      return slackTracker(api, access, known.us);
    },
  };
}
