import { type Delivery, hasHmac, isRecent, signaturesIn } from "../../../shared/connector/door.ts";
import {
  isStandardSigned,
  STANDARD_SIGNATURE,
} from "../../../shared/connector/standard-webhooks.ts";
import { sameSecret } from "../../../shared/secrets/same-secret.ts";

/** What Grafana signs, when it signs a time. As a body, it would pass with no check of its age. */
const STAMPED = /^\d{10}:/;

type Check = (header: string, secret: string, delivery: Delivery) => boolean;

/** By its header, each way in which a sender can show that it has the secret. */
const SCHEMES: Record<string, Check> = {
  [STANDARD_SIGNATURE]: (_, secret, delivery) => isStandardSigned(delivery, secret),
  "x-hub-signature-256": (header, secret, { body }) => signsBody(header, secret, body, "sha256="),
  "sentry-hook-signature": (header, secret, { body }) => signsBody(header, secret, body),
  "x-pagerduty-signature": (header, secret, { body }) =>
    signaturesIn(header, ",").some((one) => signsBody(one, secret, body, "v1=")),
  "x-grafana-alerting-signature": isGrafanas,
  // Alertmanager and Datadog sign nothing.
  authorization: (header, secret) => sameSecret(header.replace(/^bearer +/i, ""), secret),
};

export const SIGNATURE_HEADERS = Object.keys(SCHEMES);

/** If a delivery is signed, the id that the signature covers, where its scheme has one. */
export function verify(delivery: Delivery, secret: string): { id?: string } | undefined {
  const { headers } = delivery;
  const [passed] =
    Object.entries(SCHEMES).find(([name, check]) => {
      const header = headers.get(name);
      return header !== null && check(header, secret, delivery);
    }) ?? [];
  if (passed === undefined) return undefined;
  return passed === STANDARD_SIGNATURE ? { id: headers.get("webhook-id") ?? undefined } : {};
}

function isGrafanas(header: string, secret: string, { headers, body, now }: Delivery): boolean {
  const time = headers.get("x-grafana-alerting-timestamp");
  if (time === null) return signsBody(header, secret, body);
  return isRecent(time, now) && hasHmac(header, { secret }, `${time}:`, body);
}

function signsBody(header: string, secret: string, body: Buffer, prefix?: string): boolean {
  return !STAMPED.test(body.toString("latin1", 0, 11)) && hasHmac(header, { secret, prefix }, body);
}
