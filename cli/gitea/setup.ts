import type { CreateHookOption } from "gitea-js";
import * as z from "zod";
import { isNamed } from "../../shared/connector/names.ts";
import { unless } from "../../shared/connector/trouble.ts";
import { fullNameOf, GITEA } from "../../shared/gitea/address.ts";
import { type Access, GiteaApi, listOf, read, readAll } from "../../shared/gitea/api.ts";
import { TOKEN_SCOPES, whyUnusable } from "../../shared/gitea/doctor.ts";
import { WEBHOOK_EVENTS } from "../../shared/gitea/events.ts";
import { systemClock, systemRandom } from "../../shared/kernel/core/system.ts";
import type { Client } from "../../shared/protocol/client.ts";
import { GiteaSettings } from "../../shared/protocol/gitea.ts";
import type { RepoView } from "../../shared/protocol/org.ts";
import { webhookPath } from "../../shared/protocol/services.ts";
import { UsageError } from "../errors.ts";
import { nameFromAddress } from "../repo-address.ts";

export const TOKEN_PROMPT = `A token with the scopes ${TOKEN_SCOPES}`;
const TOKEN = "GITEA_TOKEN";
const WEBHOOK_SECRET = "GITEA_WEBHOOK_SECRET";
const POLLING = "Downbeat looks for labels and comments once a minute.";

const Named = z.object({ name: z.string() });
const Webhook = z.object({ id: z.number(), config: z.object({ url: z.string().optional() }) });

/** All that comes before a repository's owner and name is its server, which may have a sub-path. */
export function readAddress(address: string): Omit<Access, "token"> {
  const server = /^(.+)\/[^/]+\/[^/]+\/?$/.exec(address)?.[1];
  const url = GiteaSettings.safeParse({ url: server }).data?.url;
  const fullName = fullNameOf({ url }, address);
  if (url !== undefined && fullName !== undefined) return { url, fullName };
  throw new UsageError(
    "Give a repository's address, with no credential in it, such as https://git.example.com/acme/shop.",
  );
}

/** It stores nothing until the token is known to work, and is safe to repeat. */
export async function connectRepository(
  org: Client,
  access: Access,
  publicUrl: string | undefined,
): Promise<{ repo: string; label: string; notes: string[] }> {
  if (!/^[\w.~+/=-]+$/.test(access.token))
    throw new UsageError(`Give a token with the scopes ${TOKEN_SCOPES}.`);
  await org.foundOrg({});
  const settings = GiteaSettings.parse((await org.getConfig({})).effective.gitea);
  await checkReady(org, settings, access);

  const token = await store(org, TOKEN, access.token);
  const webhookSecret = settings.webhookSecret ?? (await store(org, WEBHOOK_SECRET, newSecret()));
  await org.patchConfig({ body: { gitea: { url: access.url, token, webhookSecret } } });
  const repo = await register(org, access);
  await addLabel(apiFor(access), settings.label);

  const isOwnSecret = webhookSecret === `ref:secret/${WEBHOOK_SECRET}`;
  let notes = [`No webhook was added, since --url was not given. ${POLLING}`];
  if (!isOwnSecret) notes = ["`gitea.webhookSecret` is your own, so its webhook is yours to add."];
  else if (publicUrl !== undefined) notes = await renewWebhooks(org, access, publicUrl);
  return { repo, label: settings.label, notes };
}

async function checkReady(org: Client, settings: GiteaSettings, access: Access): Promise<void> {
  if (settings.url !== undefined && !isNamed(settings.url, access.url)) {
    throw new UsageError(
      `That is no repository of ${settings.url}, the org's one server. ` +
        `Give one as ${settings.url}/<owner>/<name>, or change \`gitea.url\` to move.`,
    );
  }
  const problem = await whyUnusable(apiFor(access));
  if (problem !== undefined) throw new UsageError(problem);
  if (settings.token === undefined) return;
  for (const { name, token, fullName } of await registered(org, access)) {
    const loss = token === undefined && (await whyUnusable(apiFor({ ...access, fullName })));
    if (!loss) continue;
    const orElse = `If it is no longer needed, run \`downbeat repo remove ${name}\`.`;
    throw new UsageError(`This token would replace the one that serves ${name}. ${loss} ${orElse}`);
  }
}

/** The org's repositories on this server. */
async function registered(
  org: Client,
  server: Access,
): Promise<(RepoView & { fullName: string })[]> {
  return (await org.listRepos({})).items.flatMap((repo) => {
    const fullName = fullNameOf(server, repo.url);
    return fullName === undefined ? [] : { ...repo, fullName };
  });
}

function apiFor(access: Access): GiteaApi {
  return new GiteaApi(access, { ports: { clock: systemClock } });
}

function newSecret(): string {
  return systemRandom.text(40);
}

async function store(org: Client, name: string, value: string): Promise<string> {
  return (await org.putSecret({ params: { name }, body: { value } })).reference;
}

async function register(org: Client, access: Access): Promise<string> {
  const known = (await registered(org, access)).find((one) =>
    isNamed(one.fullName, access.fullName),
  );
  if (known?.token !== undefined) {
    const ownAccess = { token: null, username: null };
    await org.patchRepo({ params: { id: known.name }, body: ownAccess });
  }
  const url = known?.url ?? `${access.url}/${access.fullName}.git`;
  return (await org.registerRepo({ body: { name: nameFromAddress(url), url, landing: "pr" } }))
    .name;
}

async function addLabel(api: GiteaApi, name: string): Promise<void> {
  const [owner] = api.repo;
  const own = await readAll(listOf(Named), (page) => api.repos.issueListLabels(...api.repo, page));
  const shared = await readAll(listOf(Named), (page) =>
    api.client.orgs.orgListLabels(owner, page),
  ).catch(unless(403, 404));
  if ([...own, ...(shared ?? [])].some((label) => isNamed(label.name, name))) return;
  const label = { name, color: "#5b4bdb", description: "Work for Downbeat" };
  await read(Named, api.repos.issueCreateLabel(...api.repo, label));
}

/** A stored secret cannot be read back, so every repository's webhook is made anew, with a new one. */
async function renewWebhooks(org: Client, access: Access, publicUrl: string): Promise<string[]> {
  const url = publicUrl + webhookPath(GITEA.name);
  const secret = newSecret();
  const config = { url, secret, content_type: "json" };
  const webhook: CreateHookOption = { type: "gitea", active: true, events: WEBHOOK_EVENTS, config };
  const notes: string[] = [];
  for (const { fullName } of await registered(org, access)) {
    const api = apiFor({ ...access, fullName });
    const hooks = readAll(listOf(Webhook), (page) => api.repos.repoListHooks(...api.repo, page));
    const known = await hooks.catch(unless(403, 404));
    if (known === undefined) {
      notes.push(`${fullName} got no webhook, which only its admin's token can add. ${POLLING}`);
      continue;
    }
    await store(org, WEBHOOK_SECRET, secret);
    await read(Webhook, api.repos.repoCreateHook(...api.repo, webhook));
    for (const { id } of known.filter((one) => one.config.url === url))
      await api.repos.repoDeleteHook(...api.repo, id);
    notes.push(`${fullName} sends its webhooks to ${url}.`);
  }
  return notes;
}
