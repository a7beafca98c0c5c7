import { type Connector, type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { HostSignatures } from "../kernel/core/forge.ts";
import { withService } from "../kernel/core/service-call.ts";
import type { Repo } from "../ledger/rows/org.ts";

/** It is asked within a request to the API, which has 30 seconds. */
const TIME_LIMIT_MS = 10_000;

/** For a host that signs nothing for us. Any trouble, such as a token that may not ask, leaves its rules unknown. */
export function signatureRules(
  service: Pick<Connector, "name" | "title">,
  find: (call: Omit<ServiceCall, "repos">, repo: Repo, branches: string[]) => Promise<string[]>,
): HostSignatures {
  return {
    async requiredOn(call, repo, branches) {
      const ask = (signal: AbortSignal): Promise<string[]> =>
        find({ ...call, signal }, repo, branches);
      const answer = await withService(
        call.ports,
        service,
        ask,
        AbortSignal.timeout(TIME_LIMIT_MS),
      );
      return answer instanceof ServiceError ? undefined : answer;
    },
  };
}
