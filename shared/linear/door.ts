import { LINEAR_WEBHOOK_SIGNATURE_HEADER, LinearWebhookClient } from "@linear/sdk/webhooks";
import { type Door, deliveryId } from "../connector/door.ts";
import { isRefusal } from "../kernel/core/refusal.ts";
import { parseJson } from "../protocol/validation.ts";
import { readEvent } from "./events.ts";
import { LINEAR } from "./service.ts";

export const linearDoor: Door = {
  name: LINEAR.name,
  secretSetting: "linear.webhookSecret",
  signatureHeaders: [LINEAR_WEBHOOK_SIGNATURE_HEADER],
  // Linear takes any other status for a failure.
  accepted: 200,
  secretOf: ({ linear }) => linear.webhookSecret,

  // The SDK also refuses a body that was sent over a minute ago.
  isSigned({ headers, body }, secret) {
    const signature = headers.get(LINEAR_WEBHOOK_SIGNATURE_HEADER) ?? "";
    try {
      return new LinearWebhookClient(secret).verify(body, signature);
    } catch {
      return false;
    }
  },

  read(delivery, { linear }) {
    const event = readEvent(parseJson(delivery.body.toString()), linear, delivery.now);
    if (isRefusal(event) || "answer" in event) return event;
    return { ...event, id: deliveryId(delivery, "linear-delivery") };
  },
};
