import { DELIVERY_ID, type Door, hasHmac, jsonOrForm } from "../connector/door.ts";
import { isRefusal, refuse } from "../kernel/core/refusal.ts";
import { parseJson } from "../protocol/validation.ts";
import { GITHUB } from "./api.ts";
import { readEvent } from "./events.ts";

const SIGNATURE = "x-hub-signature-256";

export const gitHubDoor: Door = {
  name: GITHUB.name,
  secretSetting: "github.webhookSecret",
  signatureHeaders: [SIGNATURE],
  accepted: 202,
  secretOf: ({ github }) => github.webhookSecret,
  isSigned: ({ headers, body }, secret) =>
    hasHmac(headers.get(SIGNATURE), { secret, prefix: "sha256=" }, body),

  read(delivery, { github }) {
    const { headers, now } = delivery;
    const name = headers.get("x-github-event") ?? "";
    const id = headers.get("x-github-delivery") ?? "";
    if (!/^\w{1,60}$/.test(name) || !DELIVERY_ID.test(id))
      return refuse(
        "invalid",
        "A delivery needs the headers X-GitHub-Event and X-GitHub-Delivery.",
      );
    const event = readEvent(name, parseJson(jsonOrForm(delivery)), github, now);
    return isRefusal(event) ? event : { ...event, id, webhook: ownWebhookIn(headers) };
  },
};

/** The id of the repository's own webhook, if that is what sent it. */
function ownWebhookIn(headers: Headers): number | undefined {
  const isRepositorys = headers.get("x-github-hook-installation-target-type") === "repository";
  const id = Number(headers.get("x-github-hook-id"));
  return isRepositorys && Number.isSafeInteger(id) && id > 0 ? id : undefined;
}
