// The SDK's `LinearClient` would bring all of its models, which are 1.1 MB minified.
import {
  LinearErrorType,
  LinearGraphQLClient,
  LinearGraphQLError,
  type LinearGraphQLErrorRaw,
} from "@linear/sdk";
import * as z from "zod";
import { type FailureReader, httpFailure, serviceFetch } from "../connector/fetch.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import { parseJson } from "../protocol/validation.ts";
import { LINEAR } from "./service.ts";

const LIMITS = ["requests", "endpoint-requests", "complexity"];

/** By an error's type, the status that says the same. Any other type may pass. */
const STATUSES: Partial<Record<LinearErrorType, number>> = {
  [LinearErrorType.AuthenticationError]: 401,
  [LinearErrorType.Forbidden]: 403,
  [LinearErrorType.FeatureNotAccessible]: 403,
  [LinearErrorType.UsageLimitExceeded]: 403,
  [LinearErrorType.InvalidInput]: 400,
  [LinearErrorType.UserError]: 400,
  [LinearErrorType.GraphqlError]: 400,
  [LinearErrorType.Ratelimited]: 429,
};

const Failure = z.object({
  message: z.string(),
  extensions: z
    .object({ type: z.string(), code: z.string(), userPresentableMessage: z.string().nullable() })
    .partial()
    .default({}),
});
const Failures = z.object({ errors: z.array(Failure) });

interface Question {
  query: string;
  variables: Record<string, unknown>;
  authorization: string;
}

/** Gives the reply's data, or undefined if it has none. */
export async function ask(
  call: ServiceCall,
  { query, variables, authorization }: Question,
): Promise<unknown> {
  const client = new LinearGraphQLClient(`${call.config.linear.apiUrl}/graphql`, {
    headers: { authorization },
    fetch: serviceFetch(LINEAR.title, call, failureAt(call.ports.clock)),
  });
  try {
    return await client.request(query, variables);
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    // The SDK refuses a reply that is no GraphQL.
    return undefined;
  }
}

/** The reply's own status says little: most errors come with a 200, and a rate limit with a 400. */
function failureAt(clock: { now(): number }): FailureReader {
  return (response, body) => {
    const [failure] = Failures.safeParse(parseJson(body)).data?.errors ?? [];
    if (failure === undefined) return httpFailure(response, body);
    const { type, code, userPresentableMessage } = failure.extensions;
    const message = [failure.message, userPresentableMessage].filter(Boolean).join(". ");
    const known =
      STATUSES[new LinearGraphQLError({ extensions: { type } } as LinearGraphQLErrorRaw).type];
    if (code === "RATELIMITED" || known === 429 || response.status === 429)
      return { status: 429, message, waitMs: waitOf(response.headers, clock.now()) };
    if (/^entity not found/i.test(message)) return { status: 404, message };
    const status = known ?? (response.ok || type ? 500 : response.status);
    const advice = status === 401 ? ". Check `linear.token`, or the client credentials." : "";
    return { status, message: message + advice };
  };
}

/** A query can cost more than is left, so a limit may be reached with some remaining. */
function waitOf(headers: Headers, now: number): number {
  const ends = LIMITS.filter((limit) => headers.get(`x-ratelimit-${limit}-remaining`) === "0").map(
    (limit) => Number(headers.get(`x-ratelimit-${limit}-reset`)) || 0,
  );
  return Number(headers.get("retry-after")) * 1000 || Math.max(now, ...ends) - now;
}
