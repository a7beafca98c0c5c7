import * as z from "zod";
import { ServiceError } from "../kernel/core/connector.ts";
import { type SlackServer, slackApi } from "./client.ts";

/** Slack takes a used refresh token for a short while more, so a lost reply is asked for at once. */
const TRIES = 3;

const Pair = z.object({ access_token: z.string().min(1), refresh_token: z.string().min(1) });

export interface Grant {
  refreshToken: string;
  clientId: string;
  clientSecret: string;
}

/** Such a token expires after 12 hours. */
export function isRotating(token: string): boolean {
  return token.startsWith("xoxe.");
}

/** Trades a refresh token for a new bot token, and the next refresh token. */
export async function refresh(
  server: SlackServer,
  grant: Grant,
  tries = TRIES,
): Promise<{ token: string; refreshToken: string }> {
  const api = await slackApi(server);
  try {
    const answer = await api.oauth.v2.access({
      grant_type: "refresh_token",
      refresh_token: grant.refreshToken,
      client_id: grant.clientId,
      client_secret: grant.clientSecret,
    });
    const pair = Pair.safeParse(answer).data;
    if (pair === undefined) throw new ServiceError("Slack gave no new pair of tokens.");
    return { token: pair.access_token, refreshToken: pair.refresh_token };
  } catch (error) {
    const mayPass = error instanceof ServiceError && !error.isLasting && error.until === undefined;
    if (!mayPass || tries <= 1) throw error;
    return await refresh(server, grant, tries - 1);
  }
}
