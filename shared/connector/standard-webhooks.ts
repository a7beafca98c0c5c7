import { createHmac } from "node:crypto";
import { sameSecret } from "../secrets/same-secret.ts";
import { type Delivery, isRecent, signaturesIn } from "./door.ts";

export const STANDARD_SIGNATURE = "webhook-signature";
export const STANDARD_PREFIX = "whsec_";

/** Decoding drops what is not base64, so a passphrase could leave a key that anybody can guess. */
const MIN_KEY_BYTES = 16;

/** Whether a delivery is signed as Standard Webhooks has it, which covers its id and its time. */
export function isStandardSigned({ headers, body, now }: Delivery, secret: string): boolean {
  const [id, time] = [headers.get("webhook-id"), headers.get("webhook-timestamp")];
  const key = Buffer.from(secret.replace(STANDARD_PREFIX, ""), "base64");
  if (!id || !isRecent(time, now) || key.length < MIN_KEY_BYTES) return false;
  const mac = createHmac("sha256", key).update(`${id}.${time}.`).update(body).digest("base64");
  const given = signaturesIn(headers.get(STANDARD_SIGNATURE) ?? "", " ");
  return given.some((one) => sameSecret(one, `v1,${mac}`));
}
