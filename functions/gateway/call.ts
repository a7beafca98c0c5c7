import type { Ports } from "../../shared/kernel/core/ports.ts";
import { identifyBeat } from "../../shared/kernel/leases/tokens.ts";
import { loadConfig } from "../../shared/kernel/org/org.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import {
  configFor,
  isSelfHosted,
  providerOf,
  ROLE_HEADER,
} from "../../shared/protocol/provider.ts";
import { bearerToken } from "../bearer.ts";
import { type Denial, invalid } from "./denial.ts";
import { type AwsIdentity, findDestination } from "./destination.ts";
import type { Dialect } from "./dialect.ts";
import { refuseTruncation } from "./ollama.ts";
import { ceilingOf, tariffFor } from "./pricing.ts";
import { parseRequest } from "./request.ts";
import { spend } from "./spend.ts";

import { denyForPerson, ENDED, OUT_OF_MONEY, stopBeat } from "./turn-away.ts";

/** Checks the lease, the request, the model's price and the key, before any money is spent. */
export async function meterCall(
  {
    ports,
    aws,
    onWork,
  }: { ports: Ports; aws: AwsIdentity; onWork?(what: string, beat: string): void },
  dialect: Dialect,
  incoming: Request,
): Promise<Response | Denial> {
  const { headers } = incoming;
  const token = bearerToken(headers) ?? headers.get("x-api-key") ?? headers.get("x-goog-api-key");
  const beat = await identifyBeat(ports, token ?? "", "model");
  if (beat === undefined || beat.end !== undefined) return ENDED;
  const parsed = parseRequest(dialect, await incoming.text(), incoming.url);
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
  const tooLong =
    provider.truncates &&
    isSelfHosted(config, request.model) &&
    (await refuseTruncation(parsed, destination));
  if (tooLong) return await denyForPerson(ports, beat, tooLong);
  const tariff = ceilingOf(listed, provider);
  const reply = await spend({
    ports,
    dialect,
    incoming,
    beat,
    parsed,
    config,
    tariff,
    destination,
  });
  onWork?.(`Model call to ${request.model}: ${reply.status}`, beat.id);
  return reply;
}
