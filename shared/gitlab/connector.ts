import { Renewal } from "../connector/renewal.ts";
import type { ForgeConnector } from "../kernel/core/connector.ts";
import { gitLabForge } from "./forge.ts";
import { lookAt, routeHook } from "./route.ts";
import { GITLAB } from "./settings.ts";
import { sweep } from "./sweep.ts";
import { gitLabTracker } from "./tracker.ts";

export function gitLabConnector(): ForgeConnector {
  const renewal = new Renewal(GITLAB.title);
  return {
    ...GITLAB,
    route: routeHook,
    sweep: (ports) => sweep(ports, renewal),

    async connect(call, repo) {
      const { project } = await lookAt(call, repo);
      return {
        tracker: gitLabTracker(project, call),
        forge: gitLabForge(project, call.config.gitlab),
      };
    },
  };
}
