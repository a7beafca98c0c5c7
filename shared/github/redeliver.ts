import { type Chore, changeTimer, doChores } from "../connector/chores.ts";
import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { withService } from "../kernel/core/service-call.ts";
import { loadConfig } from "../kernel/org/org.ts";
import type { Reader } from "../ledger/reader.ts";
import { Hooks } from "../ledger/rows/hook.ts";
import { Repos } from "../ledger/rows/org.ts";
import { groupBy } from "../protocol/group-by.ts";
import { accessTo, asApp, fullNameOf } from "./access.ts";
import { GITHUB, type GitHubApi, type Webhook } from "./api.ts";

const SWEEP_EVERY_MS = 5 * 60_000;
/** A plain token seldom has the right to see a repository's webhooks. */
const AFTER_REFUSAL_MS = 6 * 3_600_000;
/** How long GitHub keeps a delivery, and how late one may turn up in its list. */
const KEPT_MS = 3 * 86_400_000;
const LISTED_WITHIN_MS = 10 * 60_000;
const MAX_REQUESTS = 30;

interface Source {
  id: string;
  connect(signal: AbortSignal): Promise<Webhook>;
}

/** GitHub never delivers again by itself. Each heartbeat sweeps one webhook, if one is due. */
export async function askForLostDeliveries(api: GitHubApi, ports: Ports): Promise<void> {
  const sources = await sourcesOf(api, ports, readerOf(ports));
  const chores = sources.map((source) => choreOf(ports, source));
  await doChores(ports, GITHUB.name, chores, () => false);
}

function choreOf(ports: Ports, { id, connect }: Source): Chore {
  const run: Chore["run"] = (timer) =>
    withService(ports, GITHUB, async (signal) => {
      const from = Math.max(timer.since ?? 0, ports.clock.now() - KEPT_MS);
      await changeTimer(ports, timer, { since: await sweep(ports, await connect(signal), from) });
    });
  return { id, everyMs: SWEEP_EVERY_MS, afterRefusalMs: AFTER_REFUSAL_MS, run };
}

async function sourcesOf(api: GitHubApi, ports: Ports, reader: Reader): Promise<Source[]> {
  const config = await loadConfig(reader);
  if (config.github.webhookSecret === undefined) return [];
  const app: Source = {
    id: `sweep/app/${config.github.appId}`,
    connect: async (signal) => api.webhook({ ...(await asApp(ports, config)), signal }),
  };
  const own = (await reader.all(Repos)).flatMap((repo): Source[] => {
    const [id, fullName] = [repo.github?.webhook, fullNameOf(config, repo.url)];
    if (id === undefined || fullName === undefined || repo.removed) return [];
    const connect: Source["connect"] = async (signal) =>
      api.webhook({ ...(await accessTo(ports, config, repo)), signal }, { fullName, id });
    return [{ id: `sweep/${id}`, connect }];
  });
  return config.github.appId === undefined ? own : [app, ...own];
}

/** Returns how far back the next sweep must look. */
async function sweep(ports: Ports, webhook: Webhook, since: number): Promise<number> {
  const reader = readerOf(ports);
  const now = ports.clock.now();
  const byDelivery = groupBy(await webhook.attempts(since), ({ delivery }) => delivery);

  let oldest = now - LISTED_WITHIN_MS;
  let requests = 0;
  // The oldest first, so that they come in their order.
  for (const attempts of [...byDelivery.values()].reverse()) {
    const [latest] = attempts;
    // A body that we called malformed or too large will be so again.
    const isSettled = attempts.some(
      ({ status }) => (status >= 200 && status < 300) || status === 400 || status === 413,
    );
    if (latest === undefined || isSettled || (await reader.get(Hooks, latest.delivery))) continue;
    oldest = Math.min(oldest, ...attempts.map(({ at }) => at));
    const isDue = now - latest.at >= SWEEP_EVERY_MS * (2 ** (attempts.length - 1) - 1);
    if (isDue && requests++ < MAX_REQUESTS) await webhook.redeliver(latest.id);
  }
  return oldest;
}
