import type * as z from "zod";
import { checkReply } from "../connector/reply.ts";
import { secretFor } from "../connector/secret.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { AccessTokens } from "../tickets/access-tokens.ts";
import { LINEAR } from "./service.ts";

/** Asking for other scopes than before would revoke the application's tokens. */
const SCOPE = "read,write,app:assignable";

export interface Operation<Variables, Data> {
  query: string;
  data: z.ZodType<Data>;
  /** Never set: it carries the type. */
  variables?: Variables;
}

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

export interface LinearClient {
  authorization(): Promise<string>;
  run<Variables extends Record<string, unknown>, Data>(
    operation: Operation<Variables, Data>,
    variables: Variables,
  ): Promise<Data>;
}

export function linearClient(call: ServiceCall, tokens: AccessTokens): LinearClient {
  const settings = call.config.linear;
  const { apiUrl, token, clientId, clientSecret } = settings;

  async function authorization(): Promise<string> {
    const tokenUrl = `${apiUrl}/oauth/token`;
    if ((clientId ?? clientSecret) !== undefined)
      return await tokens.headerFor(call, { ...settings, service: LINEAR, tokenUrl, scope: SCOPE });
    if (token === undefined)
      throw new ServiceError("Set `linear.clientId` and `linear.clientSecret`, or `linear.token`.");
    // An API key goes without "Bearer".
    return await secretFor(call.ports, "API key", token);
  }

  return {
    authorization,
    async run({ query, data }, variables) {
      // Only an org that uses Linear loads its SDK.
      const { ask } = await import("./graphql.ts");
      const asked = { query, variables, authorization: await authorization() };
      return checkReply(LINEAR.title, data, await ask(call, asked).catch(tokens.dropIfRefused));
    },
  };
}

export async function allPages<Node>(
  read: (after?: string) => Promise<Page<Node>>,
): Promise<Node[]> {
  const all: Node[] = [];
  let after: string | undefined;
  do {
    const { nodes, pageInfo } = await read(after);
    all.push(...nodes);
    after = (pageInfo.hasNextPage && pageInfo.endCursor) || undefined;
  } while (after !== undefined);
  return all;
}
