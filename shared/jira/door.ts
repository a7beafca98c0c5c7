import * as z from "zod";
import { type Door, deliveryId, hasHmac } from "../connector/door.ts";
import { isRefusal } from "../kernel/core/refusal.ts";
import { parseJson } from "../protocol/validation.ts";
import { readEvent } from "./events.ts";
import { JIRA } from "./service.ts";

const SIGNATURE = "x-hub-signature";
/** The time is the event's, and not the delivery's, which may be a retry long after it. */
const MAX_AGE_MS = 3 * 86_400_000;

const Timed = z.object({ timestamp: z.number() });

export const jiraDoor: Door = {
  name: JIRA.name,
  secretSetting: "jira.webhookSecret",
  signatureHeaders: [SIGNATURE],
  accepted: 200,
  secretOf: ({ jira }) => jira.webhookSecret,

  isSigned({ headers, body, now }, secret) {
    if (!hasHmac(headers.get(SIGNATURE), { secret, prefix: "sha256=" }, body)) return false;
    const { timestamp = now } = Timed.safeParse(parseJson(body.toString())).data ?? {};
    return now - timestamp <= MAX_AGE_MS;
  },

  read(delivery, { jira }) {
    const event = readEvent(parseJson(delivery.body.toString()), jira, delivery.now);
    if (isRefusal(event) || "answer" in event) return event;
    return { ...event, id: deliveryId(delivery, "x-atlassian-webhook-identifier") };
  },
};
