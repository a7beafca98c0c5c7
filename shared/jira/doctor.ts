import * as z from "zod";
import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import { unless } from "../connector/trouble.ts";
import type { JiraSettings } from "../protocol/jira.ts";
import { AccessTokens } from "../tickets/access-tokens.ts";
import { checkStates, describeAccount, inUse, type Workflow } from "../tickets/doctor.ts";
import { API, allPages, checked, type JiraClient, jiraClient } from "./client.ts";
import { jiraDoor } from "./door.ts";
import { User } from "./people.ts";
import { JIRA } from "./service.ts";

/** Each project's statuses cost a request. */
const MAX_PROJECTS = 20;

/** By key, what Jira's settings call it. */
const PERMISSIONS = {
  BROWSE_PROJECTS: "Browse projects",
  ADD_COMMENTS: "Add comments",
  EDIT_OWN_COMMENTS: "Edit own comments",
  LINK_ISSUES: "Link issues",
  TRANSITION_ISSUES: "Transition issues",
  USER_PICKER: "Browse users and groups",
};

const Permissions = z.object({
  permissions: z.record(z.string(), z.object({ havePermission: z.boolean() })),
});
const Projects = z.object({ values: z.array(z.object({ key: z.string() })), total: z.number() });
const IssueTypes = z.array(z.object({ statuses: z.array(z.object({ name: z.string() })) }));

export const jiraCheck: ServiceCheck = {
  ...JIRA,
  door: jiraDoor,
  settings: ({ config }) => config.jira,
  isUsed: ({ config: { jira } }) =>
    (jira.url ?? jira.webhookSecret ?? jira.token ?? jira.clientId) !== undefined,

  async check(call) {
    const settings = call.config.jira;
    const client = jiraClient(call, new AccessTokens());
    const me = await checked(User, client.myself.getCurrentUser()).catch(unless(404));
    if (me?.accountId === undefined)
      return [
        failed(
          `There is no ${API} at ${client.apiUrl}. Check the address. Only Jira Cloud is supported, and not Data Center.`,
        ),
      ];
    const account = { id: me.accountId, name: me.displayName, isApp: me.accountType === "app" };
    return [
      describeAccount(JIRA.name, settings, account),
      ...(await checkPermissions(client, settings)),
      ...checkStates(JIRA.name, settings, await readWorkflows(client, settings)),
    ];
  },
};

async function checkPermissions(client: JiraClient, settings: JiraSettings): Promise<Verdict[]> {
  const asked = { permissions: Object.keys(PERMISSIONS).join(",") };
  const { permissions } = await checked(Permissions, client.permissions.getMyPermissions(asked));
  const isNeeded: Record<string, boolean> = {
    TRANSITION_ISSUES: movesTickets(settings),
    USER_PICKER: listsAddresses(settings),
  };
  const lacking = Object.entries(PERMISSIONS)
    .filter(([key]) => (isNeeded[key] ?? true) && !permissions[key]?.havePermission)
    .map(([, name]) => name);
  if (lacking.length === 0) return [];
  return [failed(`An admin of Jira must give its account: ${lacking.join(", ")}.`)];
}

async function readWorkflows(client: JiraClient, settings: JiraSettings): Promise<Workflow[]> {
  if (!movesTickets(settings)) return [];
  const projects = await allPages((startAt) =>
    checked(Projects, client.projects.searchProjects({ maxResults: 100, startAt })),
  );
  const read = async ({ key }: { key: string }): Promise<Workflow> => {
    const types = await checked(IssueTypes, client.projects.getAllStatuses(key));
    return { key, states: types.flatMap(({ statuses }) => statuses.map(({ name }) => name)) };
  };
  return await Promise.all(inUse(settings, projects).slice(0, MAX_PROJECTS).map(read));
}

function movesTickets({ states }: JiraSettings): boolean {
  return Object.values(states).some(Boolean);
}

function listsAddresses({ operators }: JiraSettings): boolean {
  return operators.some((one) => one.includes("@"));
}
