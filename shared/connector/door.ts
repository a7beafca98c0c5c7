import { createHmac } from "node:crypto";
import type { z } from "zod";
import { digest } from "../kernel/core/digest.ts";
import { type Refusal, refuse } from "../kernel/core/refusal.ts";
import type { NewHook } from "../kernel/threads/receive.ts";
import { idAtService } from "../ledger/format-4.ts";
import type { Config } from "../protocol/config.ts";
import { explainInvalid } from "../protocol/validation.ts";
import { sameSecret } from "../secrets/same-secret.ts";

/** No service delivers anything that is older, so an older time is not when the event happened. */
const OLDEST_MS = 4 * 86_400_000;
const MAX_AGE_MS = 5 * 60_000;
export const MAX_COMMENT_CHARACTERS = 65_536;
/** It becomes part of a row's key, and is shown to people. */
export const DELIVERY_ID = /^[\w.:-]{1,200}$/;

export interface Delivery {
  headers: Headers;
  /** As it came: text that is decoded and encoded again need not be the same. */
  body: Buffer;
  now: number;
}

/** What a delivery calls for, or else why it calls for nothing. */
export interface Arrival extends Omit<NewHook, "service" | "identity"> {
  /**
   * What tells its event from the service's others, whichever delivery brings it. Only what is
   * signed can say. Without one, each delivery is an event of its own.
   */
  identity?: string;
}

/** The part of an arrival that depends on the kind of event. */
export type Reading = Pick<Arrival, "signal" | "identity" | "reason">;

export interface Answer {
  answer: object;
}

/** How one service's webhooks are checked and read. A door calls no service. */
export interface Door {
  /** The same as its `Connector`'s. */
  readonly name: string;
  /** The setting that refers to its secret, such as `github.webhookSecret`. */
  readonly secretSetting: string;
  /** A request with none of these is refused before anything is read. */
  readonly signatureHeaders: string[];
  /** The status with which the service wants a delivery answered. */
  readonly accepted: 200 | 202;
  secretOf(config: Config): string | undefined;
  /** It checks the age too, where the service signs one. */
  isSigned(delivery: Delivery, secret: string): boolean;
  /** An `answer`, as to a handshake, is all that there is to it, and nothing is recorded. */
  read(delivery: Delivery, config: Config): Arrival | Answer | Refusal;
}

/** An event with no identity only makes us look at how things are, and two can have the same body. */
export function hookOf(service: string, arrival: Arrival): NewHook {
  const { id, identity = `delivery ${id}` } = arrival;
  return {
    ...arrival,
    service,
    id: idAtService(service, id),
    identity: digest(idAtService(service, identity)),
  };
}

/** The id in the first of these headers that it has, or else one that the same body always gets. */
export function deliveryId({ headers, body }: Delivery, ...names: string[]): string {
  const id = names.map((name) => headers.get(name)).find((one) => one !== null) ?? "";
  return DELIVERY_ID.test(id) ? id : digest(body.toString());
}

/** For what people say and do among themselves, which would crowd out the deliveries that matter. */
export const CHATTER: Answer = { answer: {} };

export const NOT_HANDLED: Reading = { reason: "Downbeat does not act on this kind of event." };

/** Whether a header is `prefix` and the HMAC-SHA256 of the parts, in hexadecimal. */
export function hasHmac(
  header: string | null,
  { secret, prefix = "" }: { secret: string; prefix?: string },
  ...parts: (string | Buffer)[]
): boolean {
  const hmac = createHmac("sha256", secret);
  for (const part of parts) hmac.update(part);
  return sameSecret(header ?? "", prefix + hmac.digest("hex"));
}

/** Whether a signed time, in seconds since 1970, is too near to be a replay's. */
export function isRecent(seconds: string | null, now: number): boolean {
  return /^\d+$/.test(seconds ?? "") && Math.abs(now - Number(seconds) * 1000) <= MAX_AGE_MS;
}

/** A sender that is changing its secret signs with each. Every signature costs a pass of the body. */
export function signaturesIn(header: string, separator: string): string[] {
  return header.split(separator, 5).map((one) => one.trim());
}

/** When an event happened, if its own word for that can be believed. */
export function eventTime(at: number, now: number): number {
  return at <= now && at > now - OLDEST_MS ? at : now;
}

/** The body as JSON, or the field `payload` of a form. */
export function jsonOrForm({ body }: Delivery): string {
  const text = body.toString();
  return /^\s*\{/.test(text) ? text : (new URLSearchParams(text).get("payload") ?? "");
}

export function malformed(expected: string, error: z.ZodError): Refusal {
  return refuse("invalid", `The body is not ${expected}: ${explainInvalid(error)}`);
}
