import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import { renewedSecret } from "../connector/renewal.ts";
import { secretFor } from "../connector/secret.ts";
import { statusOf } from "../connector/trouble.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { listHooks } from "../kernel/threads/receive.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { RENEWED_SECRETS, webhookPath } from "../protocol/services.ts";
import { Client, read } from "./client.ts";
import { gitLabDoor } from "./door.ts";
import { isDeveloper, openProject, ownWebhooks, type Project } from "./project.ts";
import { Token, User } from "./replies.ts";
import { FOUND, GITLAB, isConnected, reposOn, tokensOf } from "./settings.ts";
import { isDue } from "./token-life.ts";

/** A renewal that is later than this has been tried, and has failed. */
const OVERDUE_MS = 3 * 3_600_000;
const EVENTS = {
  issues_events: "issue",
  note_events: "comment",
  merge_requests_events: "merge request",
  pipeline_events: "pipeline",
  push_events: "push",
};

export const gitLabCheck: ServiceCheck = {
  ...GITLAB,
  door: gitLabDoor,
  isUsed: ({ config }) => isConnected(config),

  async check(call) {
    const tokens = await Promise.all(tokensOf(call).map((one) => named(checkToken(call, one))));
    if (tokens.some(({ status }) => status === "failed")) return tokens;
    const repos = reposOn(call);
    const none = `No repository is on ${call.config.gitlab.url}. See \`downbeat repo add\`, and \`gitlab.url\`.`;
    if (repos.length === 0) return [...tokens, warning(none)];
    return [...tokens, ...(await Promise.all(repos.map((one) => named(checkProject(call, one)))))];
  },
};

function warning(detail: string): Verdict {
  return { status: "warning", detail };
}

/** One project's trouble hides no other's. */
function named(verdict: Promise<Verdict>): Promise<Verdict> {
  return verdict.catch((error: unknown) => {
    if (error instanceof ServiceError && error.until === undefined) return failed(error.message);
    throw error;
  });
}

async function checkToken(call: ServiceCall, reference: string): Promise<Verdict> {
  const client = new Client(call, await secretFor(call.ports, "token for GitLab", reference));
  const token = await read(Token, client.tokens.show()).catch((error: unknown) => {
    if (statusOf(error) !== 401) throw error;
    const problem = `GitLab refuses ${reference}: it has expired, was revoked, or is another instance's.`;
    throw new ServiceError(`${problem} Make a new token, and store it under the same name.`);
  });
  if (!token.scopes.includes("api"))
    return failed(`${reference} lacks the scope \`api\`. Make a token that has it.`);
  if (!token.expires_at) return { status: "ok", detail: `${reference} does not expire` };
  const expiry = `${reference} expires on ${new Date(token.expires_at).toISOString().slice(0, 10)}`;
  if (renewedSecret("gitlab", reference) === undefined) {
    const advice = `Store it with \`downbeat secret set\`, under a name that starts with ${RENEWED_SECRETS.gitlab}.`;
    return warning(`${expiry}, and Downbeat cannot renew it. ${advice}`);
  }
  if (!isDue(token, call.ports.clock.now() - OVERDUE_MS))
    return { status: "ok", detail: `${expiry}, and is renewed before then` };
  return warning(`${expiry}, and has not been renewed. Keep the org running, or replace it.`);
}

async function checkProject(call: ServiceCall, repo: Repo): Promise<Verdict> {
  const project = await openProject(call, repo);
  const { id, username } = await read(User, project.api.users.showCurrentUser());
  if (!(await isDeveloper(project, id)))
    return failed(`${username} cannot push to ${project.path}. Give it the Developer role.`);
  const problem = await webhookProblem(call, project);
  return problem
    ? warning(problem)
    : { status: "ok", detail: `${username} serves ${project.path}` };
}

async function webhookProblem(
  { ports }: ServiceCall,
  project: Project,
): Promise<string | undefined> {
  const { path } = project;
  const [webhook] = await ownWebhooks(project);
  if (webhook !== undefined) {
    if (webhook.alert_status !== "executable")
      return `GitLab has disabled the webhook of ${path}. Check its address and its token, and test it.`;
    const lacking = Object.entries(EVENTS).flatMap(([key, name]) => (webhook[key] ? [] : name));
    if (lacking.length === 0) return undefined;
    return `The webhook of ${path} sends no ${lacking.join(" or ")} events. Turn them on.`;
  }
  // It may be a group's, or hidden from the token.
  const { items } = await listHooks(ports, { service: GITLAB.name, limit: 100 });
  if (items.some(({ id, repository }) => repository === path && !id.includes(FOUND)))
    return undefined;
  return `No delivery has come from ${path} lately. Add a webhook to ${webhookPath(GITLAB.name)}, or test the one that it has.`;
}
