import { type Door, deliveryId } from "../connector/door.ts";
import {
  isStandardSigned,
  STANDARD_PREFIX,
  STANDARD_SIGNATURE,
} from "../connector/standard-webhooks.ts";
import { isRefusal } from "../kernel/core/refusal.ts";
import { parseJson } from "../protocol/validation.ts";
import { sameSecret } from "../secrets/same-secret.ts";
import { readEvent } from "./events.ts";
import { GITLAB } from "./settings.ts";

const TOKEN = "x-gitlab-token";

export const gitLabDoor: Door = {
  name: GITLAB.name,
  secretSetting: "gitlab.webhookSecret",
  signatureHeaders: [STANDARD_SIGNATURE, TOKEN],
  accepted: 202,
  secretOf: ({ gitlab }) => gitlab.webhookSecret,

  /** A signing token is never taken in the clear, where it would vouch for any body. */
  isSigned: (delivery, secret) =>
    secret.startsWith(STANDARD_PREFIX)
      ? isStandardSigned(delivery, secret)
      : sameSecret(delivery.headers.get(TOKEN) ?? "", secret),

  read(delivery, { gitlab: settings }) {
    const event = readEvent(parseJson(delivery.body.toString()), { settings, now: delivery.now });
    // `X-Gitlab-Event-UUID` would not do: events that follow from one another share it.
    const id = deliveryId(delivery, "webhook-id", "idempotency-key");
    return isRefusal(event) ? event : { ...event, id };
  },
};
