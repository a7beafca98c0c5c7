import * as z from "zod";
import { serviceFetch } from "../connector/fetch.ts";
import { checkReply } from "../connector/reply.ts";
import { secretFor } from "../connector/secret.ts";
import { statusOf } from "../connector/trouble.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { TicketSettings } from "../protocol/tickets.ts";
import { parseJson } from "../protocol/validation.ts";

/** Longer than any call to a service, so that no token ends in the middle of one. */
const MARGIN_MS = 120_000;

const Grant = z.object({ access_token: z.string().min(1), expires_in: z.number() });

export interface OAuthClient extends Pick<TicketSettings, "clientId" | "clientSecret"> {
  service: { name: string; title: string };
  tokenUrl: string;
  scope?: string;
}

/** The access token that one process has been issued for OAuth client credentials. */
export class AccessTokens {
  private held: { client: string; header: string; until: number } | undefined;

  /** The `Authorization` header. */
  async headerFor(call: ServiceCall, client: OAuthClient): Promise<string> {
    const { service, clientId, clientSecret, tokenUrl, scope } = client;
    if (clientId === undefined || clientSecret === undefined)
      throw new ServiceError(
        `Set both \`${service.name}.clientId\` and \`${service.name}.clientSecret\`.`,
      );
    const body = new URLSearchParams({
      grant_type: "client_credentials",
      client_id: clientId,
      client_secret: await secretFor(call.ports, "client secret", clientSecret),
      ...(scope && { scope }),
    });
    const [asked, now] = [`${tokenUrl} ${body}`, call.ports.clock.now()];
    if (this.held?.client === asked && this.held.until > now) return this.held.header;

    const { access_token, expires_in } = await askForGrant(call, client, body);
    const header = `Bearer ${access_token}`;
    this.held = { client: asked, header, until: now + expires_in * 1000 - MARGIN_MS };
    return header;
  }

  /** For `catch`. A token can be revoked before its time, and the next try then gets a new one. */
  readonly dropIfRefused = (error: unknown): never => {
    if (statusOf(error) === 401) this.held = undefined;
    throw error;
  };
}

async function askForGrant(
  call: ServiceCall,
  { service: { name, title }, tokenUrl }: OAuthClient,
  body: URLSearchParams,
): Promise<z.infer<typeof Grant>> {
  try {
    // A redirect could take the secret in the body to another host.
    const init = { method: "POST", body, redirect: "error" } as const;
    const response = await serviceFetch(title, call)(tokenUrl, init);
    return checkReply(title, Grant, parseJson(await response.text()));
  } catch (error) {
    if (!(error instanceof ServiceError) || (statusOf(error) ?? 500) >= 500) throw error;
    // It is not lasting, so that the work is still there once the credentials are put right.
    const advice = `Check \`${name}.clientId\` and \`${name}.clientSecret\`.`;
    throw new ServiceError(`${error.message} ${advice}`);
  }
}
