import { secretFor } from "../connector/secret.ts";
import { unless } from "../connector/trouble.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { webhookPath } from "../protocol/services.ts";
import { Client, LONG_PAGES, read, readAll } from "./client.ts";
import { Member, ProjectFacts, Webhook } from "./replies.ts";
import { GITLAB, pathOf, tokenOf } from "./settings.ts";

const REPORTER = 20;
const DEVELOPER = 30;

/** A repository at GitLab, as it is now. */
export interface Project {
  id: number;
  path: string;
  /** An `internal` one is open to all who can sign in, so it is not. */
  isPrivate: boolean;
  api: Client;
}

export function knownId({ atForge, url }: Repo): number | undefined {
  return atForge?.url === url ? atForge.id : undefined;
}

/** By its id where that is known, since another project can take over a path that it has left. */
export async function openProject(call: Omit<ServiceCall, "repos">, repo: Repo): Promise<Project> {
  const { ports, config } = call;
  const path = pathOf(config, repo.url);
  if (path === undefined)
    throw lasting(`${repo.name} is not on ${config.gitlab.url}. See \`gitlab.url\`.`);
  const reference = tokenOf(config, repo);
  if (reference === undefined)
    throw lasting(`${repo.name} has no token for GitLab. Set \`gitlab.token\`.`);
  const api = new Client(call, await secretFor(ports, `token for ${repo.name}`, reference));
  for (const key of [knownId(repo) ?? [], path].flat()) {
    const facts = await read(ProjectFacts, api.projects.show(key)).catch(unless(404));
    if (facts === undefined) continue;
    const { id, path_with_namespace, visibility } = facts;
    return { id, path: path_with_namespace, isPrivate: visibility === "private", api };
  }
  throw lasting(`GitLab shows ${reference} no project ${path}. Make the token's user a member.`);
}

function lasting(problem: string): ServiceError {
  return new ServiceError(problem, { isLasting: true });
}

/** Whether a user is a Developer or more, here or by a group. */
export async function isDeveloper({ id, api }: Project, user: number): Promise<boolean> {
  const asked = api.members.show(id, user, { includeInherited: true });
  const member = await read(Member, asked).catch(unless(404));
  if (member === undefined) return false;
  const { access_level, state, membership_state } = member;
  return access_level >= DEVELOPER && state === "active" && membership_state === "active";
}

/** A Guest reads a private project's issues, and not its code. */
export async function hasGuests({ id, api }: Project): Promise<boolean> {
  const asked = api.members.all(id, { includeInherited: true, ...LONG_PAGES });
  return (await readAll(Member, asked)).some(({ access_level }) => access_level < REPORTER);
}

/** The project's own webhooks to a Downbeat. Only a Maintainer is shown any. */
export async function ownWebhooks({ id, api }: Project): Promise<Webhook[]> {
  const all = await readAll(Webhook, api.hooks.all(id, LONG_PAGES)).catch(unless(403, 404));
  return (all ?? []).filter(({ url }) => url.endsWith(webhookPath(GITLAB.name)));
}
