import * as z from "zod";
import { changeTimer, doChores } from "../connector/chores.ts";
import { pullChanged } from "../connector/forge-events.ts";
import { recordFound } from "../connector/found.ts";
import { statusOf } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { withService } from "../kernel/core/service-call.ts";
import { listeningSince } from "../kernel/org/listening.ts";
import { loadConfig } from "../kernel/org/org.ts";
import { resyncPulls } from "../kernel/pulls/resync.ts";
import { type Repo, Repos } from "../ledger/rows/org.ts";
import { type ServiceTimer, ServiceTimers } from "../ledger/rows/thread.ts";
import { GITEA, reposOn } from "./address.ts";
import { type GiteaApi, listOf, read, readAll } from "./api.ts";
import { apiOf, followRename, readRepository } from "./repositories.ts";
import { readTimeline } from "./timeline.ts";

const SWEEP_EVERY_MS = 60_000;
/** As when a token is only for git, or the repository is gone. */
const AFTER_REFUSAL_MS = 15 * 60_000;
/** The heartbeat waits for it. The repositories that are left come first in the next. */
const SWEEP_MS = 15_000;
/** An older command is no longer what its author wants. */
const KEPT_MS = 3 * 86_400_000;
/** For a change that is stored later than its time says, and for a clock that is not ours. */
const OVERLAP_MS = 60_000;
/** After so long, the latest change is not read again. */
const QUIET_MS = 3_600_000;

const Thread = z
  .object({
    number: z.number(),
    updated_at: z.string(),
    pull_request: z.object({ merged: z.boolean() }).nullish(),
  })
  .transform(({ number, updated_at, pull_request }) => ({
    number: String(number),
    onPull: pull_request != null,
    isMerged: pull_request?.merged === true,
    updatedAt: Date.parse(updated_at),
  }));
type Thread = z.infer<typeof Thread>;

/** How far the threads have been read, in the order of their last change. */
type Place = Pick<ServiceTimer, "after"> & { since: number };

export const PullHead = z.object({ head: z.object({ label: z.string(), sha: z.string() }) });

/** Gitea never delivers a webhook again, and may have none that reaches the org. */
export async function sweep(ports: Ports): Promise<void> {
  const reader = readerOf(ports);
  const config = await loadConfig(reader);
  if (config.gitea.url === undefined) return;
  const repos = await reader.all(Repos);
  const call = { ports, config, repos, signal: AbortSignal.timeout(SWEEP_MS) };
  const chores = reposOn(config.gitea, repos).map((repo) => ({
    id: idOf(repo),
    everyMs: SWEEP_EVERY_MS,
    afterRefusalMs: AFTER_REFUSAL_MS,
    run: () => withService(ports, GITEA, () => catchUp(call, repo), call.signal),
  }));
  await doChores(ports, GITEA.name, chores, () => !call.signal.aborted);
}

/** Records what people have asked for since the last time, as deliveries. Returns how many. */
export async function catchUp(call: ServiceCall, repo: Repo): Promise<number> {
  const { ports, config } = call;
  const api = await apiOf(call, repo);
  const found = await readRepository(api);
  await followRename(call, repo, found);
  const repository = { id: found.id, fullName: found.full_name };

  const now = ports.clock.now();
  const reader = readerOf(ports);
  const start = await listeningSince(reader, GITEA.name, repo);
  const oldest = Math.max(start - OVERLAP_MS, now - KEPT_MS);
  const timer = await reader.get(ServiceTimers, `${GITEA.name}/${idOf(repo)}`);
  const from = later({ since: timer?.since ?? 0, after: timer?.after }, { since: oldest });
  let last: Thread | undefined;
  let count = 0;
  let failure: unknown;
  for (const thread of await changedSince(api, from)) {
    try {
      const window = { since: oldest, now: ports.clock.now(), label: config.gitea.label };
      for (const arrival of await readTimeline(api, thread, window))
        count += Number(await recordFound(ports, GITEA.name, { ...arrival, repository }));
      if (thread.isMerged) await noteMerge(ports, api, repo, thread.number);
      if (failure === undefined) last = thread;
    } catch (error) {
      failure = error;
      // One timeline that Gitea cannot give must not keep the others from being read.
      if (statusOf(error) === undefined) break;
    }
  }
  const reached = later(from, placeAfter(last, now, failure === undefined));
  await changeTimer(ports, { service: GITEA.name, id: idOf(repo) }, reached);
  if (failure !== undefined) throw failure;
  return count;
}

/** A bulk edit changes more in one second than a look has the time for, so the next goes on within it. */
function placeAfter(last: Thread | undefined, now: number, isWhole: boolean): Place {
  const again = (last?.updatedAt ?? 0) - OVERLAP_MS;
  if (isWhole) return { since: Math.max(again, now - QUIET_MS) };
  const isSettled = last !== undefined && last.updatedAt < now - OVERLAP_MS;
  return isSettled ? { since: last.updatedAt, after: Number(last.number) } : { since: again };
}

function later(one: Place, other: Place): Place {
  const { since, after } =
    (other.since - one.since || (other.after ?? 0) - (one.after ?? 0)) > 0 ? other : one;
  return { since, after };
}

/** The issues and pull requests, with the latest change last. */
async function changedSince(api: GiteaApi, { since, after = 0 }: Place): Promise<Thread[]> {
  const query = { state: "all", since: new Date(since).toISOString() } as const;
  const threads = await readAll(listOf(Thread), (page) =>
    api.repos.issueListIssues(...api.repo, { ...query, ...page }),
  );
  return threads
    .filter(({ updatedAt, number }) => updatedAt !== since || Number(number) > after)
    .sort((a, b) => a.updatedAt - b.updatedAt || Number(a.number) - Number(b.number));
}

/** A goal that has ended no longer looks at its pull request, which can still be merged. */
async function noteMerge(ports: Ports, api: GiteaApi, repo: Repo, number: string): Promise<void> {
  const { head } = await read(PullHead, api.repos.repoGetPullRequest(...api.repo, Number(number)));
  const { signal } = pullChanged(head.label);
  if (signal?.kind === "stirred") await resyncPulls(ports, repo, signal);
}

function idOf({ name }: Repo): string {
  return `timelines/${name}`;
}
