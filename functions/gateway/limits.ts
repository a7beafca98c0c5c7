import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";

/** The wait for a quota that names no time, and will not be back in seconds. */
const QUOTA_MS = 15 * 60_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Anthropic, OpenAI, Gemini, Bedrock and Cerebras, when they have no room for anybody. */
const OVERLOADED = /overloaded|high (demand|traffic)|unable to process your request|at capacity/i;

const LIMIT_CODE = /"rate_limit_e(rror|xceeded)"|"insufficient_quota"|"code":429/;

/** A wrong key, account, model or proxy: trying again will not help. */
const NEEDS_PERSON = [401, 402, 403, 404, 407];
/** The same, from providers that answer 400. Anchored, since other errors quote the request. */
const NO_ACCESS =
  /^(Your credit balance is too low|API key (not valid|expired)|User location is not)/;
/** OpenAI answers 429 for this, as it does for its limits. */
const NO_CREDIT = /"code": ?"credit_balance_exhausted"/;
const FILTERED = ["content_filter", "content_policy_violation", "invalid_prompt"];

const Body = z
  .object({
    error: z.object({
      message: z.string().catch(""),
      code: z.string().catch(""),
      resets_at: z.number().optional().catch(undefined),
      resets_in_seconds: z.number().optional().catch(undefined),
    }),
  })
  .catch({ error: { message: "", code: "" } });

/** What a person must mend before a call that met this error can pass, if anything. */
export function readDenial(status: number, text: string): "access" | "task" | undefined {
  const { message, code } = Body.parse(parseJson(text)).error;
  if (NEEDS_PERSON.includes(status) || NO_ACCESS.test(message) || NO_CREDIT.test(text))
    return "access";
  return FILTERED.includes(code) ? "task" : undefined;
}

/** Whether the error that ends a stream tells of an overload, a rate limit or a quota. */
export function tellsOfLimit(error: string): boolean {
  const isLimit = OVERLOADED.test(error) || LIMIT_CODE.test(error);
  return isLimit && readDenial(200, error) === undefined;
}

/** How long a provider wants to be left alone, if this error is its limit or its overload. */
export function readLimit(
  { status, headers }: Response,
  text: string,
  now: number,
): number | undefined {
  const { message, resets_at: at, resets_in_seconds: seconds } = Body.parse(parseJson(text)).error;
  // Anthropic's error for a workspace's spend. Anchored, since other errors quote the request.
  const isSpendLimit =
    status === 400 &&
    /^You have reached your specified (workspace )?API usage limits/.test(message);
  const isOverload = status === 529 || (status === 503 && OVERLOADED.test(text));
  if (status !== 429 && !isSpendLimit && !isOverload) return undefined;
  if (readDenial(status, text) === "access") return undefined;
  // OpenAI's error for one request that is over a whole minute's limit. No wait would help.
  if (message.startsWith("Request too large")) return undefined;

  const [, day, time = "00:00"] =
    /\b(?:on|until) (\d{4}-\d\d-\d\d)(?:(?: at |T)(\d\d:\d\d))?/.exec(message) ?? [];
  const retryAfter = headers.get("retry-after") ?? "";
  const waits = [
    Number(retryAfter || Number.NaN) * 1000,
    /GMT$/.test(retryAfter) ? Date.parse(retryAfter) - now : Number.NaN,
    Number(headers.get("retry-after-ms") ?? Number.NaN),
    Number(at) * 1000 - now,
    Number(seconds) * 1000,
    // Gemini names a few seconds even when the day's quota is gone.
    /"quotaId": ?"\w*PerDay/.test(text)
      ? QUOTA_MS
      : Number(/"retryDelay": ?"([\d.]+)s"/.exec(text)?.[1]) * 1000,
    Date.parse(`${day}T${time}Z`) - now,
  ].filter((wait) => wait > 0);
  const told = waits.length > 0 ? waits : exhaustedResets(headers, now);
  if (told.length > 0) return Math.max(...told);
  const isLasting = /quota|usage limit|per day/i.test(text) && !/per.?minute/i.test(text);
  return isSpendLimit || isLasting ? QUOTA_MS : 0;
}

/** Each limit has a header for what remains of it, and one for its reset: a time, or a length. */
function exhaustedResets(headers: Headers, now: number): number[] {
  const spent = [...headers].filter(
    ([name, value]) => /ratelimit.*remaining/.test(name) && value === "0",
  );
  const waits = spent.map(([name]) => {
    const reset = headers.get(name.replace("remaining", "reset")) ?? "";
    if (reset.includes("T")) return Date.parse(reset) - now;
    const parts = [...reset.matchAll(/([\d.]+)(ms|s|m|h|d)/g)];
    return parts.reduce(
      (sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
      0,
    );
  });
  return waits.filter((wait) => wait > 0);
}
