import { git } from "../../runner-image/git/git.ts";
import type { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { modelsInUse } from "../../shared/kernel/org/models-in-use.ts";
import type { RepoView } from "../../shared/protocol/org.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { withOrg } from "../connection.ts";
import { EventReader, followGoal } from "../follow.ts";
import { missingEngine, NO_SANDBOX, readAgentConfigs } from "../readiness.ts";
import type { OrgSession, Session } from "../session.ts";
import { allowHosts } from "./allow-hosts.ts";
import { checkContexts, checkPrices, checkProtocols, checkProvider } from "./provider.ts";
import { checkLocalTools } from "./tools.ts";

/** The first git that speaks protocol 2 by default, and so can fetch a commit by its id. */
const OLDEST_GIT = "2.29";

/** If one of these checks fails, a trial of the models could only fail in the same way. */
const NEEDED = ["provider", "sandbox"];

export interface DoctorOptions {
  trial?: boolean;
  allowHosts?: boolean;
  repo?: string;
}

export async function runChecks(session: Session, options: DoctorOptions): Promise<Finding[]> {
  return [
    ...(await checkGit(session).catch(failure("git"))),
    ...(await withOrg(session, (org) => checkOrg(org, options)).catch(failure("org"))),
  ];
}

async function checkGit({ cwd, env }: Session): Promise<Finding[]> {
  const version = /\d+\.\d+(\.\d+)?/.exec(await git(["--version"], { cwd, env }))?.[0] ?? "0";
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) {
    return [finding("git", "ok", version)];
  }
  return [finding("git", "failed", `${version} is too old. Install ${OLDEST_GIT} or later.`)];
}

async function checkOrg(org: OrgSession, options: DoctorOptions): Promise<Finding[]> {
  const { api, local } = org;
  const agentConfigs = await readAgentConfigs(org, modelsInUse);
  const repos = await chooseRepos(org, options.repo);
  const findings: Finding[] = [
    finding("org", "ok", local ? "its ledger opens" : "it answers, and takes the token"),
    ...(options.allowHosts ? await allowHosts(org, repos) : []),
    ...(await api.checks({})).items,
    ...checkPrices(agentConfigs),
    ...checkProtocols(agentConfigs),
  ];
  const repo = repos[0]?.name;
  if (local !== undefined) {
    const chosen = await local.chooseSandbox();
    const byProvider = new Map(
      agentConfigs.map(({ config }) => [JSON.stringify([config.provider, config.engine]), config]),
    );
    const providers = await Promise.all(
      [...byProvider.values()].map((config) => checkProvider(config, local.ports.secrets)),
    );
    const engine = missingEngine(agentConfigs, chosen, org.env);
    findings.push(...providers, checkSandbox(chosen));
    if (options.trial !== false && providers.every(({ status }) => status !== "failed"))
      findings.push(...(await checkContexts(agentConfigs, local.ports.secrets)));
    if (engine !== undefined) findings.push(finding("engine", "failed", engine));
  }
  if (options.trial ?? local === undefined) {
    findings.push(...(await runTrial(org, { repo }).catch(failure("trial beat"))));
  } else if (local !== undefined) {
    const callsModels = agentConfigs.some(({ config }) => typeof config.engine === "string");
    const canCall = !findings.some(
      ({ name, status }) => status === "failed" && NEEDED.includes(name),
    );
    if (options.trial === undefined && repo !== undefined && callsModels && canCall)
      findings.push(
        ...(await runTrial(org, { repo, modelsOnly: true }).catch(failure("trial beat"))),
      );
    // The repositories are read again, since they may have more hosts by now.
    for (const one of await chooseRepos(org, options.repo)) {
      const tried = checkLocalTools(org, local, one);
      findings.push(...(await tried.catch(failure(`tools of ${one.name}`))));
    }
  }
  // Roles mostly share their provider and their models.
  return [...new Map(findings.map((one) => [JSON.stringify(one), one])).values()];
}

async function chooseRepos({ api }: OrgSession, named?: string): Promise<RepoView[]> {
  const { items } = await api.listRepos({});
  const chosen = items.filter(({ name }) => name === (named ?? name));
  if (named === undefined || chosen.length > 0) return chosen;
  const names = items.map(({ name }) => name).join(", ");
  throw new Error(`Unknown repository "${named}". Choose one of: ${names}.`);
}

function checkSandbox({ backend, gvisor, refusal }: SandboxChoice): Finding {
  const name = "sandbox";
  if (refusal !== undefined) return finding(name, "failed", refusal);
  if (backend === "none") return finding(name, "warning", NO_SANDBOX);
  return finding(name, "ok", `${backend}${gvisor ? " under gVisor" : ""} passes its preflight`);
}

async function runTrial(
  org: OrgSession,
  body: { repo?: string; modelsOnly?: boolean },
): Promise<Finding[]> {
  const { api, local } = org;
  const { id } = await api.startTrial({ body });
  const wait = local ? "" : " A container can take a minute or two to start.";
  org.output.progress(body.modelsOnly ? "Trying each model." : `Running a trial beat.${wait}`);
  await local?.drive({ kind: "goal", goal: id });
  const trial = await followGoal(
    { ...org, stop: org.interruption() },
    id,
    new EventReader(api, id),
  );
  if (trial.findings !== undefined) {
    return [
      finding("trial beat", "ok", "a runner started, claimed it and reported"),
      ...trial.findings,
    ];
  }
  if (trial.moving) await api.cancel({ params: { id } });
  return [finding("trial beat", "failed", trial.reason ?? "It was interrupted.")];
}

function failure(name: string): (error: unknown) => Finding[] {
  return (error) => [finding(name, "failed", describeError(error))];
}
