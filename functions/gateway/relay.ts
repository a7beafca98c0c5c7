import type { ProviderTrouble } from "../../shared/ledger/rows/beat.ts";
import { describeError, errorCode } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { NOTHING_READ } from "./dialect.ts";
import { readDenial, readLimit } from "./limits.ts";
import { meterStream } from "./stream.ts";
import { type Ending, tellsOfTimeout, troubleWith, type Upstream, withoutKey } from "./upstream.ts";
import { SILENT, watchSilence } from "./watchdog.ts";

/** A proxy passed the request on, and lost the reply or stopped waiting for it. */
const LOST_ON_THE_WAY = [408, 499, 504, 520, 524, 598, 599];
/**
 * A proxy whose server is down answers 502 at once, and to charge that would let an outage use up
 * the month's cap. A proxy that answers later has lost a call that was under way.
 */
const UNDER_WAY_MS = 2000;
/** Errors that come before any byte of the request has been sent. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|TLS|SSL/;
const NEVER_SENT_WORDS = /bad port$|when HTTP Tunneling|HTTPS_PROXY/;

export async function relay(upstream: Upstream): Promise<Response | "limited"> {
  const { url, headers, body } = upstream;
  const watchdog = watchSilence(upstream.signal);
  const sentAt = upstream.now();
  let reply: Response;
  let text: string;
  try {
    // A redirect would carry the key to another host.
    reply = await upstream.fetch(url, {
      method: "POST",
      headers,
      body,
      signal: watchdog.signal,
      redirect: "manual",
    });
    if (reply.ok && reply.body && contentType(reply).startsWith("text/event-stream")) {
      const stream = meterStream(upstream, reply.body, watchdog);
      return new Response(stream, { headers: replyHeaders(reply) });
    }
    text = await reply.text();
  } catch (error) {
    watchdog.stop();
    const why = upstream.signal.aborted ? "the client stopped waiting" : describeError(error);
    if (upstream.queues && why === SILENT)
      return await limit(upstream, "has not begun a call in four minutes, and may be busy", 0);
    const trouble = troubleWith(upstream, `did not answer: ${why}`);
    const unsent = NEVER_SENT.test(errorCode(error) ?? "") || NEVER_SENT_WORDS.test(why);
    await upstream.settle(withoutReply(!unsent, trouble));
    return badGateway(upstream, trouble);
  }
  watchdog.stop();
  const forMs = readLimit(reply, text, upstream.now());
  if (forMs !== undefined) return await limit(upstream, `answered ${reply.status}: ${text}`, forMs);
  if (reply.ok) return await relayBody(upstream, reply, text);
  const wasUnderWay = upstream.now() - sentAt >= UNDER_WAY_MS;
  return await relayError(upstream, reply, { text, wasUnderWay });
}

async function limit(upstream: Upstream, what: string, forMs: number): Promise<"limited"> {
  const trouble = { ...troubleWith(upstream, what), limited: true as const };
  await upstream.settle({ kind: "unbilled", trouble, forMs });
  return "limited";
}

async function relayError(
  upstream: Upstream,
  reply: Response,
  { text, wasUnderWay }: { text: string; wasUnderWay: boolean },
): Promise<Response> {
  const { status } = reply;
  const redirected = status < 400;
  const advice = upstream.explain?.(text);
  const trouble = troubleWith(upstream, `answered ${status}: ${advice ?? text}`);
  const mayBeBilled =
    LOST_ON_THE_WAY.includes(status) ||
    (status === 502 && wasUnderWay) ||
    (status >= 500 && tellsOfTimeout(text));
  const denial = readDenial(status, text);
  const needsPerson = redirected || denial !== undefined;
  const refused = denial === "task" || undefined;
  await upstream.settle(withoutReply(mayBeBilled, { ...trouble, needsPerson, refused }));
  if (redirected) return badGateway(upstream, trouble);
  // A client would take a 429 for a wait, and try again.
  const shown = status === 429 && needsPerson ? (upstream.dialect.finalStatus ?? 402) : status;
  const body = advice && JSON.stringify(upstream.dialect.errorBody("permission_error", advice));
  return new Response(body ?? withoutKey(upstream, text), {
    status: shown,
    headers: replyHeaders(reply),
  });
}

async function relayBody(upstream: Upstream, reply: Response, text: string): Promise<Response> {
  const json = parseJson(text);
  const state = upstream.dialect.readBody(json);
  if (state.complete && !state.failed) {
    await upstream.settle({ kind: "billed", state });
    return new Response(text, { headers: replyHeaders(reply) });
  }
  const trouble = troubleWith(
    upstream,
    `answered with something that is no model's reply: ${text}`,
  );
  // A web page or an error object bills nothing. Half a reply, a mislabelled stream, or anything
  // that speaks of usage or of a time-out, may.
  const mayBeBilled =
    json === undefined
      ? /^\s*($|\{|data:|event:)/.test(text)
      : /"usage": ?\{/.test(text) || tellsOfTimeout(text);
  await upstream.settle(
    state.failed ? { kind: "billed", state, trouble } : withoutReply(mayBeBilled, trouble),
  );
  return badGateway(upstream, trouble);
}

function withoutReply(mayBeBilled: boolean, trouble: ProviderTrouble): Ending {
  return mayBeBilled
    ? { kind: "billed", state: NOTHING_READ, trouble }
    : { kind: "unbilled", trouble };
}

function badGateway({ dialect }: Upstream, { detail }: ProviderTrouble): Response {
  return Response.json(dialect.errorBody("api_error", detail), { status: 502 });
}

function contentType(reply: Response): string {
  return reply.headers.get("content-type") ?? "application/json";
}

function replyHeaders(reply: Response): Record<string, string> {
  const retryAfter = reply.headers.get("retry-after");
  return {
    "content-type": contentType(reply),
    ...(retryAfter !== null && { "retry-after": retryAfter }),
  };
}
