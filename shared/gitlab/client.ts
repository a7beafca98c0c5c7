import {
  Branches,
  Commits,
  Events,
  IssueLabelEvents,
  IssueNotes,
  Issues,
  Jobs,
  MergeRequestNotes,
  MergeRequests,
  MergeTrains,
  PersonalAccessTokens,
  Pipelines,
  ProjectHooks,
  ProjectMembers,
  ProjectPushRules,
  Projects,
  Repositories,
  Users,
} from "@gitbeaker/core";
import * as z from "zod";
import { checkReply } from "../connector/reply.ts";
import { type Call, requesterFor } from "./requester.ts";
import { GITLAB } from "./settings.ts";

// Gitbeaker reads a list to its end, unless a page is named. The types of some lists lack paging, and
// take these only for the `showExpanded` that they know.
export const LONG_PAGES = { perPage: 100, showExpanded: false } as const;
export const FIRST_PAGE = { page: 1, showExpanded: false } as const;

/** The parts of Gitbeaker that are used. Its `Gitlab` would bring 200 more into each bundle. */
export class Client {
  readonly branches: Branches;
  readonly commits: Commits;
  readonly events: Events;
  readonly hooks: ProjectHooks;
  readonly issueNotes: IssueNotes;
  readonly issues: Issues;
  readonly jobs: Jobs;
  readonly labelEvents: IssueLabelEvents;
  readonly members: ProjectMembers;
  readonly mergeRequestNotes: MergeRequestNotes;
  readonly mergeRequests: MergeRequests;
  readonly mergeTrains: MergeTrains;
  readonly pipelines: Pipelines;
  readonly projects: Projects;
  readonly pushRules: ProjectPushRules;
  readonly repositories: Repositories;
  readonly tokens: PersonalAccessTokens;
  readonly users: Users;

  constructor(call: Call, token: string) {
    const options = {
      host: call.config.gitlab.url,
      // It goes as `Authorization`. A redirect to object storage drops that, and not `PRIVATE-TOKEN`.
      oauthToken: token,
      requesterFn: requesterFor(call),
      queryTimeout: null,
    };
    this.branches = new Branches(options);
    this.commits = new Commits(options);
    this.events = new Events(options);
    this.hooks = new ProjectHooks(options);
    this.issueNotes = new IssueNotes(options);
    this.issues = new Issues(options);
    this.jobs = new Jobs(options);
    this.labelEvents = new IssueLabelEvents(options);
    this.members = new ProjectMembers(options);
    this.mergeRequestNotes = new MergeRequestNotes(options);
    this.mergeRequests = new MergeRequests(options);
    this.mergeTrains = new MergeTrains(options);
    this.pipelines = new Pipelines(options);
    this.projects = new Projects(options);
    this.pushRules = new ProjectPushRules(options);
    this.repositories = new Repositories(options);
    this.tokens = new PersonalAccessTokens(options);
    this.users = new Users(options);
  }
}

/** Gitbeaker checks no reply, and its types are of one release, so a schema has the fields that are read. */
export async function read<Reply>(
  schema: z.ZodType<Reply>,
  call: Promise<unknown>,
): Promise<Reply> {
  return checkReply(GITLAB.title, schema, await call, "Check `gitlab.url`.");
}

export function readAll<Item>(schema: z.ZodType<Item>, call: Promise<unknown>): Promise<Item[]> {
  return read(z.array(schema), call);
}
