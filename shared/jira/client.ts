import type { Client, RequestConfig } from "jira.js";
import { IssueComments } from "jira.js/version3/issueComments";
import { IssueRemoteLinks } from "jira.js/version3/issueRemoteLinks";
import { Issues } from "jira.js/version3/issues";
import { Myself } from "jira.js/version3/myself";
import { Permissions } from "jira.js/version3/permissions";
import { Projects } from "jira.js/version3/projects";
import { Users } from "jira.js/version3/users";
import * as z from "zod";
import { type FailureReader, httpFailure, serviceFetch } from "../connector/fetch.ts";
import { checkReply } from "../connector/reply.ts";
import { secretFor } from "../connector/secret.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { parseJson } from "../protocol/validation.ts";
import type { AccessTokens } from "../tickets/access-tokens.ts";
import { JIRA } from "./service.ts";

export const API = "/rest/api/3";
const CHECK_TOKEN =
  "The credentials were refused. Check them and their expiry. OAuth, or a token with scopes, also needs `jira.apiUrl`.";

const Failure = z.object({
  errorMessages: z.array(z.string()).default([]),
  errors: z.record(z.string(), z.string()).default({}),
  message: z.string().optional(),
});

/** The parts of `jira.js` that are used. Its `Version3Client` has all, and axios, in 0.9 MB minified. */
export interface JiraClient {
  /** Where people find it. */
  site: string;
  apiUrl: string;
  authorization(): Promise<string>;
  comments: IssueComments;
  issues: Issues;
  links: IssueRemoteLinks;
  myself: Myself;
  permissions: Permissions;
  projects: Projects;
  users: Users;
}

export function jiraClient(call: ServiceCall, tokens: AccessTokens): JiraClient {
  const { url: site, apiUrl } = call.config.jira;
  if (site === undefined) throw new ServiceError("Set `jira.url` to the address of the site.");
  const base = apiUrl ?? site;
  const fetchJira = serviceFetch(JIRA.title, call, readFailure);
  const authorization = (): Promise<string> => authorizationOf(call, tokens);

  async function sendRequest({ url, method, params = {}, data }: RequestConfig): Promise<unknown> {
    const json = "application/json";
    const type = data && { "content-type": json };
    const response = await fetchJira(`${base}${url}?${queryOf(params)}`, {
      method,
      headers: { authorization: await authorization(), accept: json, ...type },
      body: JSON.stringify(data),
    }).catch(tokens.dropIfRefused);
    return parseJson(await response.text());
  }

  // These classes call nothing else of their client.
  const transport = { sendRequest } as Client;
  return {
    site,
    apiUrl: base,
    authorization,
    comments: new IssueComments(transport),
    issues: new Issues(transport),
    links: new IssueRemoteLinks(transport),
    myself: new Myself(transport),
    permissions: new Permissions(transport),
    projects: new Projects(transport),
    users: new Users(transport),
  };
}

/** The library gives a reply a type, and does not check it. */
export async function checked<Reply>(
  schema: z.ZodType<Reply>,
  reply: Promise<unknown>,
): Promise<Reply> {
  return checkReply(JIRA.title, schema, await reply);
}

/** A list is joined by commas. */
function queryOf(params: object): URLSearchParams {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
}

/** Jira may give fewer than were asked for, so a short page is not the last. */
export async function allPages<Item>(
  read: (startAt: number) => Promise<{ values: Item[]; total: number }>,
): Promise<Item[]> {
  const all: Item[] = [];
  for (;;) {
    const { values, total } = await read(all.length);
    all.push(...values);
    if (values.length === 0 || all.length >= total) return all;
  }
}

async function authorizationOf(call: ServiceCall, tokens: AccessTokens): Promise<string> {
  const settings = call.config.jira;
  const { email, token, clientId, clientSecret } = settings;
  if ((clientId ?? clientSecret) !== undefined)
    return await tokens.headerFor(call, { ...settings, service: JIRA });
  if (email === undefined || token === undefined)
    throw new ServiceError(
      "Set `jira.email` and `jira.token`, or `jira.clientId` and `jira.clientSecret`.",
    );
  const secret = await secretFor(call.ports, "API token", token);
  return `Basic ${Buffer.from(`${email}:${secret}`).toString("base64")}`;
}

const readFailure: FailureReader = (response, body) => {
  const { status, headers } = response;
  // The site takes a wrong token for none, and would have us believe that the issue is gone.
  if (status === 401 || /FAILED|DENIED/.test(headers.get("x-seraph-loginreason") ?? ""))
    return { status: 401, message: CHECK_TOKEN };
  const failure = httpFailure(response, body);
  if (failure === undefined) return undefined;
  const {
    errorMessages = [],
    errors = {},
    message = [],
  } = Failure.safeParse(parseJson(body)).data ?? {};
  const told = [errorMessages, Object.values(errors), message].flat().join(" ");
  const waitMs = Number(headers.get("retry-after")) * 1000 || failure.waitMs;
  // A conflict is with another's update at the same moment.
  return { status: status === 409 ? 503 : status, message: told || response.statusText, waitMs };
};
