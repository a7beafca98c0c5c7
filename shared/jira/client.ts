import * as z from "zod";
import { type FailureReader, httpFailure, serviceFetch } from "../connector/fetch.ts";
import { secretFor } from "../connector/secret.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { parseJson } from "../protocol/validation.ts";
import type { AccessTokens } from "../tickets/access-tokens.ts";
import { readReply } from "../tickets/reply.ts";
import { JIRA } from "./service.ts";

// `jira.js` is 0.9 MB minified, which no function has room for. Only its types are used.

export const API = "/rest/api/3";
const CHECK_TOKEN =
  "The credentials were refused. Check them and their expiry. OAuth, or a token with scopes, also needs `jira.apiUrl`.";

const Failure = z.object({
  errorMessages: z.array(z.string()).default([]),
  errors: z.record(z.string(), z.string()).default({}),
  message: z.string().optional(),
});

export interface JiraClient {
  /** Where people find it. */
  site: string;
  /** Where a path of the API is. */
  urlOf(path: string): string;
  authorization(): Promise<string>;
  get<Reply>(path: string, reply: z.ZodType<Reply>): Promise<Reply>;
  send<Reply>(
    method: "POST" | "PUT",
    path: string,
    body: object,
    reply: z.ZodType<Reply>,
  ): Promise<Reply>;
}

export function jiraClient(call: ServiceCall, tokens: AccessTokens): JiraClient {
  const { url: site, apiUrl = site } = call.config.jira;
  if (site === undefined) throw new ServiceError("Set `jira.url` to the address of the site.");
  const fetchJira = serviceFetch(JIRA.title, call, readFailure);
  const urlOf = (path: string): string => `${apiUrl}${API}${path}`;
  const authorization = (): Promise<string> => authorizationOf(call, tokens);

  async function request<Reply>(
    path: string,
    reply: z.ZodType<Reply>,
    init?: RequestInit,
  ): Promise<Reply> {
    const json = "application/json";
    const type = init && { "content-type": json };
    const headers = { authorization: await authorization(), accept: json, ...type };
    const response = await fetchJira(urlOf(path), { ...init, headers }).catch(tokens.dropIfRefused);
    return await readReply(JIRA.title, reply, response);
  }

  return {
    site,
    urlOf,
    authorization,
    get: request,
    send: (method, path, body, reply) =>
      request(path, reply, { method, body: JSON.stringify(body) }),
  };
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
