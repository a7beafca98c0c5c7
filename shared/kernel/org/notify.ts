import { Reader } from "../../ledger/reader.ts";
import { webhookOf } from "../../protocol/config.ts";
import { explainMissingSecret } from "../../protocol/provider.ts";
import { describeError } from "../../protocol/text.ts";
import { isReference } from "../../protocol/variables.ts";
import type { Ports } from "../ports.ts";
import { loadConfig } from "./org.ts";

/** With the back-off of owed work, that is about half an hour. */
export const NOTIFY_TRIES = 12;

/** Posts one message. Says what went wrong, if anything, and never with the address. */
export async function postNotice(ports: Ports, text: string): Promise<string | undefined> {
  const given = webhookOf(await loadConfig(new Reader(ports.store)));
  if (given === undefined) return undefined;
  let url: string | undefined;
  try {
    url = isReference(given) ? await ports.secrets.resolve(given) : given;
  } catch (error) {
    // As a try that failed, or the notice would be owed for ever.
    return `${given} cannot be read: ${describeError(error)}.`;
  }
  if (url === undefined) return explainMissingSecret("address to notify", given);
  return await ports.webhooks.post(url, slackMessage(text));
}

/** Escaped, so that no text of a user's or an agent's can ping a channel or disguise a link. */
function slackMessage(text: string): object {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return { text: escaped, mrkdwn: false, unfurl_links: false, unfurl_media: false };
}
