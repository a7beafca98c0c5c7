import { DELIVERY_ID, type Door, hasHmac, jsonOrForm } from "../connector/door.ts";
import { isRefusal, refuse } from "../kernel/core/refusal.ts";
import { parseJson } from "../protocol/validation.ts";
import { GITEA } from "./address.ts";
import { readEvent } from "./events.ts";

/** Forgejo sends Gitea's headers beside its own. */
const SIGNATURE = "x-gitea-signature";

export const giteaDoor: Door = {
  name: GITEA.name,
  secretSetting: "gitea.webhookSecret",
  signatureHeaders: [SIGNATURE],
  accepted: 202,
  secretOf: ({ gitea }) => gitea.webhookSecret,
  isSigned(delivery, secret) {
    // Of a form, Gitea signs only the field that has the JSON.
    const isForm = delivery.body.subarray(0, 8).toString() === "payload=";
    const signed = isForm ? jsonOrForm(delivery) : delivery.body;
    return hasHmac(delivery.headers.get(SIGNATURE), { secret }, signed);
  },

  read(delivery, { gitea }) {
    const name = delivery.headers.get("x-gitea-event") ?? "";
    const id = delivery.headers.get("x-gitea-delivery") ?? "";
    if (!/^\w{1,60}$/.test(name) || !DELIVERY_ID.test(id))
      return refuse("invalid", "A delivery needs the headers X-Gitea-Event and X-Gitea-Delivery.");
    const event = readEvent(name, parseJson(jsonOrForm(delivery)), gitea, delivery.now);
    return isRefusal(event) ? event : { ...event, id };
  },
};
