import type { WebClient } from "@slack/web-api";
import { secretFor } from "../connector/secret.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { Ports } from "../kernel/core/ports.ts";

export interface SlackServer {
  apiUrl: string;
  clock: Ports["clock"];
  signal?: AbortSignal;
}

export interface SlackAccess extends SlackServer {
  token: string;
}

export async function accessFor({ ports, config, signal }: ServiceCall): Promise<SlackAccess> {
  const { apiUrl, token: reference } = config.slack;
  if (reference === undefined)
    throw new ServiceError("`slack.token` is not set. Run `downbeat slack setup`.");
  const token = await secretFor(ports, "Slack token", reference);
  return { apiUrl, token, clock: ports.clock, signal };
}

/** Only an org that uses Slack loads its SDK. */
export async function slackApi(access: SlackServer | SlackAccess): Promise<WebClient> {
  const { SlackClient } = await import("./web-client.ts");
  return new SlackClient(access);
}
