import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import { statusOf, unless } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { describeError, plural } from "../protocol/text.ts";
import { GITEA, reposOn } from "./address.ts";
import type { GiteaApi } from "./api.ts";
import { giteaDoor } from "./door.ts";
import { collaboratorsInDoubt, outsideEditors, teamsInDoubt } from "./people.ts";
import { apiOf, readRepository } from "./repositories.ts";

export const TOKEN_SCOPES = "write:repository, write:issue and read:organization";

export const giteaCheck: ServiceCheck = {
  ...GITEA,
  door: giteaDoor,
  isUsed: ({ config: { gitea } }) =>
    (gitea.url ?? gitea.token ?? gitea.webhookSecret) !== undefined,

  async check(call) {
    const { gitea } = call.config;
    if (gitea.url === undefined) return [failed("Set `gitea.url` to the server's address.")];
    const repos = reposOn(gitea, call.repos);
    if (repos.length === 0)
      return [failed(`No repository is on ${gitea.url}. Run \`downbeat gitea setup <address>\`.`)];
    const problems = (await Promise.all(repos.map((repo) => checkRepo(call, repo)))).flat();
    const detail = `it can write ${repos.map(({ name }) => name).join(", ")} on ${gitea.url}`;
    return problems.length > 0 ? problems : [{ status: "ok", detail }];
  },
};

async function checkRepo(call: ServiceCall, repo: Repo): Promise<Verdict[]> {
  const api = await apiOf(call, repo);
  const problem = await whyUnusable(api);
  if (problem !== undefined) return [failed(problem)];
  return [...(await checkTeams(api)), ...(await checkEditors(api))];
}

async function checkEditors(api: GiteaApi): Promise<Verdict[]> {
  const teams = await outsideEditors(api, { onPull: false });
  if (teams.length === 0) return [];
  const detail =
    `Goals from the issues of ${api.fullName} are low-trust, and their commands need the webhook, since these teams may edit any issue and not the code: ` +
    `${teams.join(", ")}. To avoid that, let them only read issues.`;
  return [{ status: "warning", detail }];
}

async function checkTeams(api: GiteaApi): Promise<Verdict[]> {
  const teams = await teamsInDoubt(api);
  if (teams.length === 0) return await checkCollaborators(api);
  const detail =
    `The token cannot see who is in ${plural(teams.length, "team")} of ${api.fullName} ` +
    `(${teams.join(", ")}), so some who may write are ignored. ` +
    "Add its user to those teams, and see that it has the scope read:organization.";
  return [{ status: "warning", detail }];
}

async function checkCollaborators(api: GiteaApi): Promise<Verdict[]> {
  const people = await collaboratorsInDoubt(api);
  if (people.length === 0) return [];
  const detail =
    `The token cannot see whether these may write ${api.fullName}, so they are ignored: ${people.join(", ")}. ` +
    "Add them to a team that writes it, or make the token's user its admin.";
  return [{ status: "warning", detail }];
}

/** What keeps the token from opening pull requests there, with the next step. */
export async function whyUnusable(api: GiteaApi): Promise<string | undefined> {
  const { fullName } = api;
  try {
    const { permissions, has_pull_requests, archived, mirror } = await readRepository(api);
    if (archived || mirror) return `${fullName} is archived or a mirror, so it takes no push.`;
    if (!permissions.push) return `The token's user may not write ${fullName}. Give it that right.`;
    if (!has_pull_requests)
      return `${fullName} has pull requests off. Turn them on in its settings.`;
    // Nothing has the number 0, and a token's scopes are checked before that is found out.
    await api.repos.issueEditIssue(...api.repo, 0, {}).catch(unless(404));
    await api.repos.repoEditPullRequest(...api.repo, 0, {}).catch(unless(404));
    return undefined;
  } catch (error) {
    const advice = {
      401: `Make a new token, with the scopes ${TOKEN_SCOPES}.`,
      403: `The token needs the scopes ${TOKEN_SCOPES}.`,
      404: `Check the address, which must end with the repository's owner and name, and that the token's user can see ${fullName}.`,
    }[statusOf(error) ?? 0];
    if (advice === undefined) throw error;
    return `${describeError(error).replace(/\.?$/, ".")} ${advice}`;
  }
}
