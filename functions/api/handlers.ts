import {
  createToken,
  listTokens,
  type Person,
  revokeToken,
} from "../../shared/kernel/access/tokens.ts";
import { decide } from "../../shared/kernel/approvals/decide.ts";
import { listApprovals } from "../../shared/kernel/approvals/list.ts";
import { raiseBudget } from "../../shared/kernel/budgets/raise.ts";
import { readFeed, readGoalEvents } from "../../shared/kernel/inspect/events.ts";
import { listGoals, readStatus } from "../../shared/kernel/inspect/status.ts";
import { listBeats, listStuck, readDiff, readTask } from "../../shared/kernel/inspect/tasks.ts";
import { recordLanding } from "../../shared/kernel/landing/record.ts";
import { claimBeat } from "../../shared/kernel/leases/claim.ts";
import { renewLease } from "../../shared/kernel/leases/lease.ts";
import { putLog, readLog } from "../../shared/kernel/leases/logs.ts";
import { reportBeat } from "../../shared/kernel/leases/report.ts";
import { foundOrg } from "../../shared/kernel/org/found.ts";
import { listSecrets, putSecret, removeSecret } from "../../shared/kernel/org/secrets.ts";
import { patchSettings, readSettings } from "../../shared/kernel/org/settings.ts";
import type { Ports } from "../../shared/kernel/ports.ts";
import { isRefusal, type Refusal } from "../../shared/kernel/refusal.ts";
import { lendCredential } from "../../shared/kernel/repositories/access.ts";
import {
  checkRepos,
  listRepos,
  patchRepo,
  registerRepo,
  removeRepo,
} from "../../shared/kernel/repositories/register.ts";
import { setTrust } from "../../shared/kernel/trust/set-trust.ts";
import { shelve, unshelve } from "../../shared/kernel/trust/shelf.ts";
import { cancelTask } from "../../shared/kernel/work/cancel.ts";
import { retryTask } from "../../shared/kernel/work/retry.ts";
import { submitGoal } from "../../shared/kernel/work/submit.ts";
import { startTrial } from "../../shared/kernel/work/trial.ts";
import type { Beat } from "../../shared/ledger/rows/beat.ts";
import type { HeartbeatReport } from "../../shared/protocol/org.ts";
import type {
  ROUTES,
  RouteName,
  RouteRequest,
  RouteResponse,
} from "../../shared/protocol/routes.ts";
import type { Claim } from "../../shared/protocol/runner.ts";
import type { Finding } from "../../shared/protocol/task.ts";

/** What the API needs from the place where it runs. */
export interface Host {
  ports: Ports;
  gatewayUrl(): string;
  heartbeat(): Promise<HeartbeatReport>;
  /** What only this place can check, such as its quotas. */
  checks?(): Promise<Finding[]>;
  /** Set where runners have no way out but the egress proxy. */
  passesFor?(claim: Claim): Promise<Claim["passes"]>;
}

type CallerOf<Name extends RouteName> = (typeof ROUTES)[Name]["access"] extends "claim" | "lease"
  ? { beat: Beat }
  : { person: Person; idempotencyKey?: string };

type Handlers = {
  [Name in RouteName]: (
    request: RouteRequest<Name> & CallerOf<Name>,
  ) => Promise<RouteResponse<Name> | Refusal>;
};

export function createHandlers(host: Host): Handlers {
  const { ports } = host;
  return {
    submit: async ({ body, person, idempotencyKey }) => {
      const id = await submitGoal(ports, body, { person: person.name, idempotencyKey });
      return isRefusal(id) ? id : await readTask(ports, id);
    },
    listGoals: ({ query }) => listGoals(ports, query),
    getTask: ({ params }) => readTask(ports, params.id),
    cancel: async ({ params: { id }, person }) =>
      (await cancelTask(ports, id, person.name)) ?? (await readTask(ports, id)),
    retry: async ({ params: { id }, body, person }) =>
      (await retryTask(ports, id, body, person.name)) ?? (await readTask(ports, id)),
    raiseBudget: async ({ params: { id }, body, person }) =>
      (await raiseBudget(ports, id, body, person.name)) ?? (await readTask(ports, id)),
    setTrust: async ({ params: { id }, body, person }) =>
      (await setTrust(ports, id, body.trust, person)) ?? (await readTask(ports, id)),
    listApprovals: ({ query }) => listApprovals(ports, query),
    decide: ({ params, body, person }) => decide(ports, params.id, body, person),
    getDiff: ({ params }) => readDiff(ports, params.id),
    listBeats: ({ params, query }) => listBeats(ports, params.id, query),
    getLog: ({ params, query }) => readLog(ports, params.id, query.cursor),

    status: () => readStatus(ports),
    stuck: ({ query }) => listStuck(ports, query),
    events: ({ query }) =>
      query.goal === undefined ? readFeed(ports, query) : readGoalEvents(ports, query.goal, query),
    tick: () => host.heartbeat(),
    foundOrg: () => foundOrg(ports),
    getConfig: () => readSettings(ports),
    patchConfig: ({ body }) => patchSettings(ports, body),
    listRepos: async () => ({ items: await listRepos(ports) }),
    registerRepo: ({ body }) => registerRepo(ports, body),
    patchRepo: ({ params, body }) => patchRepo(ports, params.id, body),
    removeRepo: async ({ params }) => (await removeRepo(ports, params.id)) ?? {},
    putSecret: ({ params, body }) => putSecret(ports, params.name, body.value),
    listSecrets: ({ query }) => listSecrets(ports, query),
    removeSecret: async ({ params }) => (await removeSecret(ports, params.name)) ?? {},
    checks: async () => ({
      items: [...(await checkRepos(ports)), ...((await host.checks?.()) ?? [])],
    }),
    startTrial: async ({ body, person, idempotencyKey }) => {
      const id = await startTrial(ports, body.repo, { person: person.name, idempotencyKey });
      return isRefusal(id) ? id : await readTask(ports, id);
    },
    createToken: ({ body, person, idempotencyKey }) =>
      createToken(ports, body, { person: person.name, idempotencyKey }),
    listTokens: ({ query }) => listTokens(ports, query),
    revokeToken: ({ params }) => revokeToken(ports, params.id),

    claim: async ({ beat, body }) => {
      const claim = await claimBeat(ports, beat.id, { ...body, gatewayUrl: host.gatewayUrl() });
      return isRefusal(claim) ? claim : { ...claim, passes: await host.passesFor?.(claim) };
    },
    gitCredential: ({ beat }) => lendCredential(ports, beat),
    renew: async ({ beat }) => (await renewLease(ports, beat.id)) ?? {},
    putLog: async ({ beat, params, body }) =>
      (await putLog(ports, beat, params.chunk, body.text)) ?? {},
    shelve: async ({ beat, body }) => (await shelve(ports, beat, body)) ?? {},
    unshelve: ({ beat, query }) => unshelve(ports, beat, query.name),
    recordLanding: async ({ beat, body }) => (await recordLanding(ports, beat.id, body)) ?? {},
    report: async ({ beat, body }) => (await reportBeat(ports, beat.id, body)) ?? {},
  };
}
