import * as z from "zod";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import { type GiteaApi, listOf, read, readAll } from "./api.ts";

const WRITING = ["write", "admin", "owner"];

const Permission = z.object({ permission: z.string() });
const Login = z.object({ login: z.string() });
const Team = z.object({
  id: z.number(),
  name: z.string(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
type Team = z.infer<typeof Team>;

/**
 * Whether a user may write the code. Only a repository's admin may ask Gitea that, and its answer
 * leaves out what a team allows. But anyone may list the assignees, who are the writers and the
 * members of the repository's teams.
 */
export async function canWrite(api: GiteaApi, login: string): Promise<boolean> {
  if (WRITING.includes((await permissionOf(api, login)) ?? "")) return true;
  const assignees = await assigneesOf(api);
  if (!assignees.some((one) => isNamed(one.login, login))) return false;

  const teams = await teamsOf(api);
  const lesser = teams.filter((team) => !writesCode(team));
  if (lesser.length === 0) return true;
  const lists = await Promise.all(teams.map((team) => membersOf(api, team)));
  const isIn = (team: Team): boolean | undefined =>
    lists[teams.indexOf(team)]?.some((one) => isNamed(one.login, login));
  return teams.filter(writesCode).some(isIn) || lesser.every((team) => isIn(team) === false);
}

/** The teams through which somebody who is not known to write the code can edit such a thread. */
export async function outsideEditors(
  api: GiteaApi,
  { onPull }: { onPull: boolean },
): Promise<string[]> {
  const names: string[] = [];
  for (const team of await teamsOf(api)) {
    const edits = writes(team, onPull ? "repo.pulls" : "repo.issues");
    if (edits && !writesCode(team) && (await hasOutsider(api, team))) names.push(team.name);
  }
  return names;
}

/** Gitea adds up a user's teams, so one member of this one may write through another. */
async function hasOutsider(api: GiteaApi, team: Team): Promise<boolean> {
  const members = await membersOf(api, team);
  if (members === undefined) return true;
  for (const { login } of members) if (!(await canWrite(api, login))) return true;
  return false;
}

/** Whether a team is let into the repository, as for its issues, and not into the code. */
export async function hasGuests(api: GiteaApi): Promise<boolean> {
  const readsCode = (team: Team): boolean =>
    writesCode(team) || team.units_map?.["repo.code"] === "read";
  return !(await teamsOf(api)).every(readsCode);
}

/** The teams whose members cannot be told from those who may only read, and so are not obeyed. */
export async function teamsInDoubt(api: GiteaApi): Promise<string[]> {
  const teams = await teamsOf(api);
  if (teams.every(writesCode)) return [];
  const lists = await Promise.all(teams.map((team) => membersOf(api, team)));
  const hidden = teams.filter((_, at) => lists[at] === undefined);
  return hidden.every(writesCode) ? [] : hidden.map(({ name }) => name);
}

/** The collaborators who are not obeyed because they are also in a team that may only read. */
export async function collaboratorsInDoubt(api: GiteaApi): Promise<string[]> {
  if ((await teamsOf(api)).every(writesCode)) return [];
  const assignees = await assigneesOf(api);
  const doubted: string[] = [];
  const collaborators = await readAll(listOf(Login), (page) =>
    api.repos.repoListCollaborators(...api.repo, page),
  );
  for (const { login } of collaborators) {
    if (!assignees.some((one) => one.login === login)) continue;
    const isKnown = (await permissionOf(api, login)) !== undefined;
    if (!isKnown && !(await canWrite(api, login))) doubted.push(login);
  }
  return doubted;
}

function assigneesOf(api: GiteaApi): Promise<{ login: string }[]> {
  return read(listOf(Login), api.repos.repoGetAssignees(...api.repo));
}

async function permissionOf(api: GiteaApi, login: string): Promise<string | undefined> {
  const asked = api.repos.repoGetRepoPermissions(...api.repo, encodeURIComponent(login));
  return (await read(Permission, asked).catch(unless(403, 404)))?.permission;
}

/** A user's repository has none. */
async function teamsOf(api: GiteaApi): Promise<Team[]> {
  return (await read(listOf(Team), api.repos.repoListTeams(...api.repo)).catch(unless(405))) ?? [];
}

function writesCode(team: Team): boolean {
  return writes(team, "repo.code");
}

function writes({ permission, units_map }: Team, unit: string): boolean {
  const isAdmin = ["admin", "owner"].includes(permission);
  return isAdmin || WRITING.includes(units_map?.[unit] ?? "");
}

/** Only a team's own members and its organization's owners may see them. */
function membersOf(api: GiteaApi, { id }: Team): Promise<{ login: string }[] | undefined> {
  const members = readAll(listOf(Login), (page) => api.client.teams.orgListTeamMembers(id, page));
  return members.catch(unless(403, 404));
}
