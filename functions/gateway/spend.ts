import { isLoopback } from "../../shared/http/proxy.ts";
import { type Reservation, reserveCall, settleCall } from "../../shared/kernel/budgets/calls.ts";
import { MAX_PARALLEL_CALLS } from "../../shared/kernel/budgets/meter.ts";
import { readModelHistory } from "../../shared/kernel/budgets/model-history.ts";
import {
  admitCall,
  endProbe,
  type Limit,
  pauseProvider,
  quotaId,
} from "../../shared/kernel/budgets/provider-pause.ts";
import type { Ports } from "../../shared/kernel/core/ports.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import type { Beat } from "../../shared/ledger/rows/beat.ts";
import type { Config } from "../../shared/protocol/config.ts";
import { isAtVendor, providerOf } from "../../shared/protocol/provider.ts";
import { traceparentOf } from "../../shared/protocol/trace.ts";
import { type Denial, unbounded } from "./denial.ts";
import type { Destination } from "./destination.ts";
import type { Dialect } from "./dialect.ts";
import { ownPrice, quoteFor, type Tariff } from "./pricing.ts";
import { boundPrompt } from "./prompt-bound.ts";
import { relay } from "./relay.ts";
import type { ParsedRequest } from "./request.ts";
import { settlementOf, type Terms } from "./settlement.ts";

import { denyForNow, ENDED, OUT_OF_MONEY } from "./turn-away.ts";
import type { Upstream } from "./upstream.ts";

const DENIALS: Record<Exclude<Reservation["kind"], "granted">, Denial> = {
  ended: ENDED,
  stopped: { ...OUT_OF_MONEY, message: "Downbeat takes no more calls from this beat. Stop now." },
  short: OUT_OF_MONEY,
  busy: {
    status: 429,
    type: "rate_limit_error",
    message: `This beat has ${MAX_PARALLEL_CALLS} calls in flight, or its other calls hold what is left of its budget. Try again when they end.`,
  },
};

/** A call that its beat may make, to a model with a price, at a provider that can be reached. */
export interface Call {
  ports: Ports;
  dialect: Dialect;
  incoming: Request;
  beat: Beat;
  parsed: ParsedRequest;
  config: Config;
  tariff: Tariff;
  destination: Destination;
}

/** Unless the provider is paused, reserves the call's worst case, forwards it, and settles it. */
export async function spend(call: Call): Promise<Response | Denial> {
  const { ports, beat, config, parsed } = call;
  const id = { beat: beat.id, call: ports.random.text(10) };
  const quota = quotaId(config, parsed.request.model);
  const admission = await admitCall(ports, quota, id.call);
  if (admission.kind === "paused") return await denyForNow(ports, beat, admission);
  const endTheProbe = async (answered: boolean): Promise<void> => {
    if (admission.kind === "probe") await endProbe(ports, quota, id.call, answered);
  };
  const terms = await reserve(call, id);
  if ("status" in terms) {
    await endTheProbe(false);
    return terms;
  }

  const limit: Limit = { detail: "", forMs: 0 };
  const reply = await forward(call, terms, {
    onWriting: () => endTheProbe(true),
    async settle(ending) {
      await settleCall(ports, id, settlementOf(ending, terms));
      const { trouble } = ending;
      if (!trouble?.limited) return await endTheProbe(trouble === undefined);
      const { detail } = trouble;
      limit.detail = providerOf(config).limitsEachModel
        ? `${parsed.request.model}: ${detail}`
        : detail;
      const forMs = (ending.kind === "unbilled" && ending.forMs) || 0;
      limit.forMs = await pauseProvider(ports, quota, { detail: limit.detail, forMs });
    },
  });
  return reply === "limited" ? await denyForNow(ports, beat, limit) : reply;
}

async function reserve(
  { ports, dialect, incoming, parsed, config, tariff, destination }: Call,
  id: { beat: string; call: string },
): Promise<Terms | Denial> {
  const { request, text } = parsed;
  const [history, promptTokens] = await Promise.all([
    readModelHistory(new Reader(ports.store), config, request.model),
    boundPrompt(parsed, { dialect, destination, headers: incoming.headers }),
  ]);
  if (typeof promptTokens !== "number") return unbounded(promptTokens.unbounded);
  const outputTokens =
    request.max_output_tokens ??
    request.max_completion_tokens ??
    request.max_tokens ??
    config.limits.outputTokens;
  const shape = { promptTokens, outputTokens, history, cacheWrite: dialect.cacheWrite(text) };
  const grant = await reserveCall(ports, id, quoteFor(shape, tariff));
  if (grant.kind !== "granted") return DENIALS[grant.kind];
  const mayBeLocal = isLoopback(destination.url) && !ownPrice(config, request.model);
  return { shape, grant, tariff, mayBeLocal, isResold: providerOf(config).resells === true };
}

async function forward(
  { ports, dialect, incoming, beat, config, destination }: Call,
  { shape, grant, tariff }: Terms,
  hooks: Pick<Upstream, "onWriting" | "settle">,
): ReturnType<typeof relay> {
  const provider = providerOf(config);
  const request = destination.adapt(tariff(shape.promptTokens));
  const body = Buffer.from(JSON.stringify(dialect.limit(request, grant.outputTokens, provider)));
  return await relay({
    ...destination,
    ...hooks,
    dialect,
    streamsSteadily:
      provider.streamsSteadily === true &&
      isAtVendor(provider, config.provider.baseUrl) &&
      !dialect.buffers?.(request),
    queues: provider.isSelfHosted === true && request.stream === true,
    headers: { ...(await destination.headers(body)), traceparent: traceparentOf(beat.id) },
    body,
    signal: incoming.signal,
    now: ports.clock.now,
  });
}
