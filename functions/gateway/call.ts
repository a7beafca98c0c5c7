import {
  flagMeter,
  type Reservation,
  reserveCall,
  settleCall,
} from "../../shared/kernel/budgets/calls.ts";
import { readModelHistory } from "../../shared/kernel/budgets/model-history.ts";
import {
  admitCall,
  endProbe,
  type Limit,
  pauseProvider,
  quotaId,
} from "../../shared/kernel/budgets/provider-pause.ts";
import type { Ports } from "../../shared/kernel/core/ports.ts";
import { identifyBeat } from "../../shared/kernel/leases/tokens.ts";
import { loadConfig } from "../../shared/kernel/org/org.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import type { Beat, MeterStop } from "../../shared/ledger/rows/beat.ts";
import type { Config } from "../../shared/protocol/config.ts";
import { configFor, isAtVendor, providerOf, ROLE_HEADER } from "../../shared/protocol/provider.ts";
import { bearerToken } from "../bearer.ts";
import { type Denial, invalid, unbounded } from "./denial.ts";
import { type AwsIdentity, type Destination, findDestination } from "./destination.ts";
import type { Dialect } from "./dialect.ts";
import { refuseTruncation } from "./ollama.ts";
import { ceilingOf, ownPrice, quoteFor, type Tariff, tariffFor } from "./pricing.ts";
import { boundPrompt } from "./prompt-bound.ts";
import { relay } from "./relay.ts";
import { type ParsedRequest, parseRequest } from "./request.ts";
import { settlementOf, type Terms } from "./settlement.ts";
import type { Upstream } from "./upstream.ts";

/** An agent waits out a pause this long, and keeps its conversation. A longer one shows as a hold. */
const LONGEST_WAIT_MS = 300_000;
/** Clients take no notice of a longer `retry-after`. */
const LONGEST_RETRY_SECONDS = 60;

const ENDED: Denial = {
  status: 401,
  type: "authentication_error",
  message: "This token is not that of a live beat.",
};

const OUT_OF_MONEY: Denial = {
  status: 402,
  type: "billing_error",
  message: "Downbeat's spending cap is reached. Stop now: your edits are kept.",
};

const DENIALS: Record<Exclude<Reservation["kind"], "granted">, Denial> = {
  ended: ENDED,
  stopped: { ...OUT_OF_MONEY, message: "Downbeat takes no more calls from this beat. Stop now." },
  short: OUT_OF_MONEY,
  busy: {
    status: 429,
    type: "rate_limit_error",
    message: "This beat's other calls hold what is left of its budget. Try again when they end.",
  },
};

/** A call that its beat may make, to a model with a price, at a provider that can be reached. */
interface Call {
  ports: Ports;
  dialect: Dialect;
  incoming: Request;
  beat: Beat;
  parsed: ParsedRequest;
  config: Config;
  tariff: Tariff;
  destination: Destination;
}

/** Checks the lease, reserves the call's worst case, forwards it, and settles from its usage. */
export async function meterCall(
  { ports, aws }: { ports: Ports; aws: AwsIdentity },
  dialect: Dialect,
  incoming: Request,
): Promise<Response | Denial> {
  const { headers } = incoming;
  const token = bearerToken(headers) ?? headers.get("x-api-key") ?? headers.get("x-goog-api-key");
  const beat = await identifyBeat(ports, token ?? "", "model");
  if (beat === undefined || beat.end !== undefined) return ENDED;
  const parsed = parseRequest(dialect, await incoming.text(), new URL(incoming.url).pathname);
  if ("status" in parsed) return parsed;
  const { request } = parsed;

  const { models = [] } = beat;
  if (!models.includes(request.model)) {
    return invalid(
      `This beat may call ${models.join(" or ") || "no model"}, and not "${request.model}".`,
    );
  }

  // A trial runs no agent, and calls the provider of each role in turn.
  const role = beat.kind === "trial" ? (headers.get(ROLE_HEADER) ?? undefined) : beat.role;
  const config = configFor(await loadConfig(new Reader(ports.store)), role);
  const listed = tariffFor(config, request.model, ports.clock.now());
  if (listed === undefined) {
    await stopBeat(ports, beat, { kind: "unpriced", model: request.model });
    return {
      ...OUT_OF_MONEY,
      message: `"${request.model}" has no known price. Add it to \`prices\`.`,
    };
  }
  const access = { secrets: ports.secrets, aws };
  const destination = await findDestination(access, config, dialect, { request, headers });
  if ("problem" in destination)
    return await denyForPerson(ports, beat, { ...ENDED, message: destination.problem });

  const provider = providerOf(config);
  const tooLong = provider.truncates && (await refuseTruncation(parsed, destination));
  if (tooLong) return await denyForPerson(ports, beat, tooLong);
  const tariff = ceilingOf(listed, provider);
  return await admit({ ports, dialect, incoming, beat, parsed, config, tariff, destination });
}

async function admit(call: Call): Promise<Response | Denial> {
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
  const setBy = ownPrice(config, request.model) ? "team" : "list";
  return { shape, grant, tariff, pricedBy: providerOf(config).resells ? "reseller" : setBy };
}

async function forward(
  { ports, dialect, incoming, config, destination }: Call,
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
    headers: await destination.headers(body),
    body,
    signal: incoming.signal,
    now: ports.clock.now,
  });
}

/** A trial goes on to its other models. */
async function stopBeat(ports: Ports, beat: Beat, stop: MeterStop): Promise<void> {
  if (beat.kind !== "trial") await flagMeter(ports, beat.id, { stop });
}

/** If the agent then fails, its task is held for a person with this reason. */
async function denyForPerson(ports: Ports, beat: Beat, denial: Denial): Promise<Denial> {
  await flagMeter(ports, beat.id, { trouble: { detail: denial.message, needsPerson: true } });
  return denial;
}

/** An agent waits out a short pause, and keeps its context. For a long one its beat is ended. */
async function denyForNow(ports: Ports, beat: Beat, { detail, forMs }: Limit): Promise<Denial> {
  if (forMs > LONGEST_WAIT_MS) {
    await stopBeat(ports, beat, { kind: "paused" });
    return { ...OUT_OF_MONEY, message: `${detail} Stop now: your edits are kept.` };
  }
  await flagMeter(ports, beat.id, { trouble: { detail, needsPerson: false, limited: true } });
  return {
    status: 429,
    type: "rate_limit_error",
    message: detail,
    retryAfterSeconds: Math.min(Math.ceil(forMs / 1000), LONGEST_RETRY_SECONDS),
  };
}
