import { failed, type ServiceCheck, type Verdict } from "../connector/doctor.ts";
import { statusOf } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { describeError } from "../protocol/text.ts";
import { asApp, fullNameOf, repositoryApi } from "./access.ts";
import { GITHUB } from "./api.ts";
import { gitHubDoor } from "./door.ts";
import { octokitGitHub } from "./octokit.ts";

const LATELY_MS = 3_600_000;

export const gitHubCheck: ServiceCheck = {
  ...GITHUB,
  door: gitHubDoor,
  isUsed: ({ config: { github } }) => (github.webhookSecret ?? github.appId) !== undefined,
  check: (call) => (call.config.github.appId === undefined ? checkTokens(call) : checkApp(call)),
};

/** Whether the App's deliveries get through. */
async function checkApp({ ports, config, signal }: ServiceCall): Promise<Verdict[]> {
  const attempts = await octokitGitHub(ports.clock)
    .webhook({ ...(await asApp(ports, config)), signal })
    .attempts(ports.clock.now() - LATELY_MS);
  const status = attempts[0]?.status ?? 200;
  if (status >= 200 && status < 300)
    return [{ status: "ok", detail: `it signs in as App ${config.github.appId}` }];
  const advice = "Check the App's webhook address and secret.";
  const detail = `The latest delivery got ${status || "no answer"}. ${advice}`;
  return [{ status: "warning", detail }];
}

/** A public repository can be read with a token that could never open its pull request. */
async function checkTokens(call: ServiceCall): Promise<Verdict[]> {
  const { config } = call;
  const repos = call.repos.filter(
    ({ url, removed, settings }) =>
      !removed && fullNameOf(config, url) && (settings.token ?? config.github.token),
  );
  const problems = (await Promise.all(repos.map((repo) => checkToken(call, repo)))).flat();
  return problems.length > 0 ? problems : [{ status: "ok", detail: "signed deliveries are taken" }];
}

async function checkToken(call: ServiceCall, repo: Repo): Promise<Verdict[]> {
  const api = await repositoryApi(octokitGitHub(call.ports.clock), call, repo);
  try {
    if (!(await api.mayPush()))
      return [failed(`The token's user may not write ${repo.name}. Give it that right.`)];
    const hidden = await api.whyChecksAreHidden();
    return hidden === undefined ? [] : [{ status: "warning", detail: `${repo.name}: ${hidden}` }];
  } catch (error) {
    if (![401, 403, 404].includes(statusOf(error) ?? 0)) throw error;
    return [failed(`Replace the token for ${repo.name}. ${describeError(error)}`)];
  }
}
