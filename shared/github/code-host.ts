import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { CodeHost, HostSignatures } from "../kernel/core/forge.ts";
import { type Refusal, refuse } from "../kernel/core/refusal.ts";
import { withService } from "../kernel/core/service-call.ts";
import { DEFAULT_USERNAME } from "../kernel/org/repositories/remote.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { webUrlOf } from "../protocol/github.ts";
import { fullNameOf, installationOf, repositoryApi } from "./access.ts";
import { GITHUB, type GitHubApi, type RepositoryApi } from "./api.ts";
import { MARKDOWN } from "./markdown.ts";

/** These calls are made within a request to the API, which has 30 seconds. */
const TIME_LIMIT_MS = 10_000;

export function gitHubHost(api: GitHubApi): CodeHost {
  return {
    name: GITHUB.name,
    addressSetting: "github.apiUrl",
    address: ({ github }) => webUrlOf(github),
    nameOf: fullNameOf,
    defaultToken: ({ github }) => github.token,
    defuse: (message) => MARKDOWN.defuse(message),
    signatures: signaturesOf(api),

    async mintCredential(ports, config, repo, push) {
      if (!repo.github || installationOf(config, repo) === undefined) return undefined;
      const may = { id: repo.github.id, push, workflows: push && config.github.workflows };
      try {
        const password = await (await repositoryApi(api, { ports, config }, repo)).gitToken(may);
        return { username: DEFAULT_USERNAME, password };
      } catch (error) {
        if (!(error instanceof ServiceError)) throw error;
        return refusalOf(error);
      }
    },
  };
}

function signaturesOf(api: GitHubApi): HostSignatures {
  const ask = <Answer>(
    call: Pick<ServiceCall, "ports" | "config">,
    repo: Repo,
    action: (repository: RepositoryApi) => Promise<Answer>,
  ): Promise<Answer | ServiceError> =>
    withService(
      call.ports,
      GITHUB,
      async (signal) => action(await repositoryApi(api, { ...call, signal }, repo)),
      AbortSignal.timeout(TIME_LIMIT_MS),
    );
  return {
    async requiredOn(call, repo, branches) {
      const answers = await ask(call, repo, (repository) =>
        Promise.all(branches.map((branch) => repository.requiresSignatures(branch))),
      );
      return answers instanceof ServiceError ? undefined : branches.filter((_, at) => answers[at]);
    },
    signer: {
      advice: "install the App (`downbeat github setup`), whose commits GitHub signs",
      canSign: (config, repo) => installationOf(config, repo) !== undefined,
      async sign(call, repo, commit) {
        const made = await ask(call, repo, (repository) => repository.signCommit(commit));
        return made instanceof ServiceError ? refusalOf(made) : made;
      },
    },
  };
}

function refusalOf({ isLasting, message }: ServiceError): Refusal {
  return refuse(isLasting ? "invalid" : "unavailable", message);
}
