import { APICallError } from "ai";
import { clip, describeError } from "../../../shared/protocol/text.ts";

/** Providers have no common error code for a prompt that is too long. */
const OVERFLOW = new RegExp(
  [
    "context[ _-](length|window|size|limit)",
    "(prompt|input|request|messages?|conversation)[ _](is[ _])?too[ _](long|large)",
    "maximum (context|prompt|input|model|sequence) length",
    "(input|prompt) token(s| count).{0,40} exceed",
    "reduce the length of the (messages|prompt)",
    "too many (input |total )?tokens(?! per|, please wait)",
    "too large for model",
    "exceeded model token limit",
    "max_new_tokens. must be",
    "current length is \\d+ while limit",
  ].join("|"),
  "i",
);

/** In a stream, which has begun with status 200. */
const BUSY = /overloaded|rate.limit/i;

/** The gateway ends a call after a silence of a minute or more. */
const STALL_MS = 55_000;

const MAX_BODY_CHARACTERS = 500;

export type FailureKind =
  /** The prompt does not fit. */
  | "overflow"
  /** The provider will not take this request as it is. */
  | "refused"
  /** The provider or the gateway asks for a wait. */
  | "limit"
  | "outage"
  /** The reply began, and broke off. */
  | "broken"
  | "stall";

export class CallFailure extends Error {
  readonly kind: FailureKind;
  readonly status: number | undefined;
  /** All that the provider said. */
  readonly said: string;
  readonly retryAfterMs: number | undefined;

  constructor(error: unknown, { silentMs, hasWritten }: { silentMs: number; hasWritten: boolean }) {
    super(describe(error));
    const call = APICallError.isInstance(error) ? error : undefined;
    this.status = call?.statusCode;
    this.said = `${this.message} ${call?.responseBody ?? ""}`;
    this.retryAfterMs = Number(call?.responseHeaders?.["retry-after"]) * 1000 || undefined;
    const isTurnedAway = !call && !hasWritten && BUSY.test(this.said);
    const kind = isTurnedAway ? "limit" : kindOf(this, call !== undefined);
    this.kind = (kind === "outage" || kind === "broken") && silentMs >= STALL_MS ? "stall" : kind;
  }

  /** A gateway that is down or throttled never sees the call, so the engine reports these. */
  get isUnavailable(): boolean {
    return this.kind === "limit" || this.kind === "outage";
  }
}

/** A client that does not know an error's shape leaves it out of its message. */
function describe(error: unknown): string {
  if (APICallError.isInstance(error) && error.data === undefined && error.responseBody)
    return `${error.statusCode}: ${clip(error.responseBody.replace(/\s+/g, " "), MAX_BODY_CHARACTERS)}`;
  return error instanceof Error ? describeError(error) : JSON.stringify(error);
}

function kindOf({ status, said }: CallFailure, isOfCall: boolean): FailureKind {
  // One request can be larger than a whole minute's limit, and then no wait would help.
  if (status === 429 || status === 529)
    return said.includes("Request too large") ? "overflow" : "limit";
  if (status === 401 || status === 402 || status === 403) return "refused";
  if (status === 413 || OVERFLOW.test(said)) return "overflow";
  if (status === undefined) return isOfCall ? "outage" : "broken";
  if (status < 400) return "broken";
  return status >= 500 || status === 408 || status === 409 ? "outage" : "refused";
}
