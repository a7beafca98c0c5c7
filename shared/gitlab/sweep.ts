import { type Chore, changeTimer, doChores } from "../connector/chores.ts";
import type { Renewal } from "../connector/renewal.ts";
import { unless } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { withService } from "../kernel/core/service-call.ts";
import { listeningSince } from "../kernel/org/listening.ts";
import { loadConfig } from "../kernel/org/org.ts";
import { type Repo, Repos } from "../ledger/rows/org.ts";
import type { ServiceTimer } from "../ledger/rows/thread.ts";
import { catchUp } from "./catch-up.ts";
import { ownWebhooks } from "./project.ts";
import { renewToken } from "./renewal.ts";
import { lookAt } from "./route.ts";
import { GITLAB, isConnected, reposOn, tokensOf } from "./settings.ts";

const SWEEP_EVERY_MS = 5 * 60_000;
const RENEW_EVERY_MS = 3_600_000;
/** The heartbeat has 55 seconds for all that it does, and must not end during a rotation. */
const START_WITHIN_MS = 5000;
const CHORE_LIMIT_MS = 20_000;
/** How far back a sweep looks at most, and how late an event may turn up in GitLab's lists. */
const OLDEST_MS = 3 * 86_400_000;
const LISTED_WITHIN_MS = 10 * 60_000;

export async function sweep(ports: Ports, renewal: Renewal): Promise<void> {
  await renewal.save(ports);
  const reader = readerOf(ports);
  const config = await loadConfig(reader);
  if (!isConnected(config)) return;
  const org = { config, repos: await reader.all(Repos) };
  const lastStart = ports.clock.now() + START_WITHIN_MS;
  const hasTime = (): boolean => ports.clock.now() <= lastStart;
  await doChores(ports, GITLAB.name, choresOf({ ...org, ports }, renewal), hasTime);
}

/** GitLab's trouble only puts a chore off. `doctor` names it. */
function choresOf(org: Omit<ServiceCall, "signal">, renewal: Renewal): Chore[] {
  const { ports } = org;
  const timed = (): ServiceCall => ({ ...org, signal: AbortSignal.timeout(CHORE_LIMIT_MS) });
  // One chore for all, since two secrets may hold one token.
  const renew: Chore["run"] = async () => {
    const call = timed();
    for (const reference of tokensOf(call))
      await withService(ports, GITLAB, () => renewToken(call, reference, renewal));
  };
  const sweeps = (org.config.gitlab.webhookSecret ? reposOn(org) : []).map(
    (repo): Chore => ({
      id: `sweep/${repo.name}`,
      everyMs: SWEEP_EVERY_MS,
      run: (timer) => withService(ports, GITLAB, () => sweepProject(timed(), repo, timer)),
    }),
  );
  return [{ id: "tokens", everyMs: RENEW_EVERY_MS, run: renew }, ...sweeps];
}

async function sweepProject(call: ServiceCall, repo: Repo, timer: ServiceTimer): Promise<void> {
  const { ports } = call;
  const started = ports.clock.now();
  const start = await listeningSince(readerOf(ports), GITLAB.name, repo);
  const since = Math.max(timer.since ?? 0, start, started - OLDEST_MS);
  const look = await lookAt(call, repo);
  const { project } = look;
  await catchUp(look, since);
  await changeTimer(ports, timer, { since: Math.max(since, started - LISTED_WITHIN_MS) });
  // Four failures disable a webhook, as when a laptop sleeps, and a test that gets through enables it.
  for (const { id, alert_status } of await ownWebhooks(project)) {
    if (alert_status === "executable") continue;
    // Gitbeaker has no call for it.
    const path = `${project.id}/hooks/${id}/test/push_events`;
    await project.api.hooks.requester.post(path, { body: {} }).catch(unless(422));
  }
}
