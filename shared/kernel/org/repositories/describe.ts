import type { Goal } from "../../../ledger/rows/goal.ts";
import type { Repo } from "../../../ledger/rows/org.ts";
import type { Config } from "../../../protocol/config.ts";
import { covers } from "../../../protocol/hosts.ts";
import type { RepoView } from "../../../protocol/org.ts";
import type { CommittedSettings } from "../../../protocol/suite.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { NOT_FOUNDED } from "../found.ts";
import type { Org } from "../org.ts";

/**
 * A repository with the commands in force: its own settings, then the org's, then its committed
 * file, then what was detected. An empty command switches a later one off.
 */
export function describeRepo(config: Config, repo: Repo, goal?: Goal): RepoView {
  const { name, url, detected, hosts = [], settings } = repo;
  const given = givenSettings(config, repo, goal);
  const setup = given.setupCommand ?? detected?.setup;
  const test = given.testCommand ?? detected?.test;
  const taskTest = given.taskTestCommand;
  const checks = given.checkCommands ?? detected?.checks;
  const unlisted = hosts.filter((host) => !covers(config.sandbox.allowedHosts, host));
  return {
    name,
    url,
    commands: {
      setup: setup || undefined,
      test: test || undefined,
      taskTest: (test && taskTest) || undefined,
      checks: checks?.length ? checks : undefined,
      hooks: given.commitHooks || undefined,
    },
    knownFailures: settings.knownFailures ?? config.knownFailures,
    landing: settings.landing ?? config.landing,
    lfsPointers: settings.lfsPointers ?? config.lfsPointers,
    judgeOnly: (settings.judgeOnly ?? config.judgeOnly) && !test,
    detecting:
      needsDetection(config, repo, goal) || (goal !== undefined && awaitsFile(config, repo, goal)),
    image: settings.image,
    token: settings.token,

    env: combine(combine(config.env, settings.env), goal?.env),
    setupEnv: combine(config.setupEnv, settings.setupEnv),
    services: combine(config.services, settings.services),
    mcpServers: combine(config.mcpServers, settings.mcpServers),
    proposedHosts: (setup || test) && unlisted.length > 0 ? unlisted : undefined,
  };
}

/** Whether a person lets the judge stand in, should the repository have no tests. */
export function wantsJudgeOnly({ org, goal }: { org: Org; goal: Goal }): boolean {
  const repo = org.repos.find(({ name }) => name === goal.repo);
  return repo !== undefined && (repo.settings.judgeOnly ?? org.config.judgeOnly);
}

/** Whether a person set the goal's checks. If not, they were detected. */
export function areChecksGiven({ org, goal }: { org: Org; goal: Goal }): boolean {
  const repo = org.repos.find(({ name }) => name === goal.repo);
  return repo !== undefined && givenSettings(org.config, repo, goal).checkCommands !== undefined;
}

export function needsDetection(config: Config, repo: Repo, goal?: Goal): boolean {
  const { setupCommand, testCommand } = givenSettings(config, repo, goal);
  return repo.detected === undefined && (setupCommand === undefined || testCommand === undefined);
}

/** A file may have been committed since anyone looked. A fixture comes with its own commands. */
export function isFileUnread({ committed, replay }: Goal): boolean {
  return committed === undefined && replay?.fixture === undefined;
}

/** Nothing starts before the base's file is read, if it is known of, or is the only hope of tests. */
export function awaitsFile(config: Config, repo: Repo, goal: Goal): boolean {
  if (!isFileUnread(goal)) return false;
  const test = givenSettings(config, repo, goal).testCommand ?? repo.detected?.test;
  return repo.committed !== undefined || (test === undefined && repo.detected !== undefined);
}

export function isSetupCommitted(config: Config, repo: Repo, goal: Goal): boolean {
  const given = repo.settings.setupCommand ?? config.setupCommand;
  return given === undefined && Boolean(goal.committed?.setupCommand);
}

export function givenSettings(config: Config, repo: Repo, goal?: Goal): CommittedSettings {
  const { committed } = goal ?? repo;
  const first = <Key extends keyof CommittedSettings>(key: Key): CommittedSettings[Key] =>
    [repo.settings, config, committed].find((one) => one?.[key] !== undefined)?.[key];
  return {
    setupCommand: first("setupCommand"),
    testCommand: first("testCommand"),
    taskTestCommand: first("taskTestCommand"),
    checkCommands: first("checkCommands"),
    commitHooks: first("commitHooks"),
  };
}

function combine<Entries extends object>(orgs?: Entries, own?: Entries): Entries | undefined {
  return orgs && own ? { ...orgs, ...own } : (own ?? orgs);
}

export function activeRepos({ repos }: Org): Repo[] {
  return repos.filter(({ removed }) => !removed);
}

export function chooseRepo(org: Org, name: string | undefined): Repo | Refusal {
  const repos = activeRepos(org);
  const [only, ...others] = repos;
  if (only === undefined) return NOT_FOUNDED;
  if (name === undefined && others.length === 0) return only;
  const problem =
    name === undefined ? "There are several repositories" : `Unknown repository "${name}"`;
  const names = repos.map((repo) => repo.name).join(", ");
  return (
    repos.find((repo) => repo.name === name) ??
    refuse("invalid", `${problem}. Choose one of: ${names}.`)
  );
}
