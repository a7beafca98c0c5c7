import type { Config } from "../../shared/protocol/config.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import type { Employee, RepoView } from "../../shared/protocol/org.ts";
import { protocolOf, providerRoot } from "../../shared/protocol/provider.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { paragraphs, textTable } from "./table.ts";

export interface SetUp {
  /** The local org's folder, or a deployed one's address. */
  home: string;
  created: boolean;
  repo: RepoView;
  /** What a person should know of the detected commands. */
  notes: string[];
  employees: Employee[];
  config: Config;
  models: string[];
  keyProblem?: string;
  /** Only for a local org. With a `problem`, no goal will run. */
  sandbox?: { backend: string; problem?: string };
}

export function renderSetUp(setUp: SetUp, colors: Colors): string {
  const { home, created, repo, notes, employees, config, models, keyProblem, sandbox } = setUp;
  const provider =
    config.provider.api === "bedrock" ? "Bedrock" : providerRoot(config, protocolOf(config));
  const facts = [
    ...repoFacts(repo),
    ["team", employees.map(({ name, role }) => `${name} (${role})`).join(", ")],
    ["models", `${models.join(", ")} at ${provider}`],
    ...(sandbox ? [["sandbox", describeSandbox(sandbox)]] : []),
    ["network", ["the model gateway", ...config.sandbox.allowedHosts].join(", ")],
  ];
  const untested = repo.commands.test === undefined && !repo.judgeOnly;
  return paragraphs(
    colors.bold(`${created ? "Made" : "Updated"} the org in ${oneLine(home)}`),
    textTable(facts, "  "),
    "Model use is billed by the token, to your own account.\n" +
      `Each goal is capped at ${formatUsd(config.goalBudgetUsd)} (goalBudgetUsd, or --budget).`,
    notes.length > 0 && colors.yellow(notes.map(oneLine).join("\n")),
    untested &&
      colors.yellow(
        'Work is held until there is a test command: downbeat config set testCommand "<command>"',
      ),
    repo.proposedHosts &&
      colors.yellow(
        `Setup seems to need ${repo.proposedHosts.join(", ")}. If you trust them: downbeat init --allow-hosts`,
      ),
    sandbox?.problem && colors.yellow(plain(sandbox.problem)),
    keyProblem && colors.yellow(keyProblem),
    'Next: downbeat run "<goal>"',
  );
}

function describeSandbox({ backend, problem }: NonNullable<SetUp["sandbox"]>): string {
  if (problem !== undefined) return "none works, so no goal will run";
  return backend === "none" ? "none, as set: agents run as you" : backend;
}

export function renderRepo(repo: RepoView): string {
  return textTable(repoFacts(repo), "  ");
}

function repoFacts(repo: RepoView): string[][] {
  const { name, url, commands, judgeOnly, detecting, token } = repo;
  const extras = (["env", "setupEnv", "services", "mcpServers"] as const).map((key) => [
    key,
    Object.keys(repo[key] ?? {}).join(", "),
  ]);
  const missing = detecting ? "to be detected" : "none";
  return [
    ["repository", url === ".." ? name : `${name} at ${url}`],
    ...(token === undefined ? [] : [["token", token]]),
    ["setup", commands.setup ?? missing],
    ["tests", commands.test ?? (judgeOnly ? "none (judge only)" : missing)],
    ...(commands.taskTest ? [["task tests", commands.taskTest]] : []),
    ...(commands.checks ?? []).map((check) => ["check", check]),
    ...(commands.hooks ? [["check", "its commit hooks"]] : []),
    ...(repo.image ? [["image", repo.image]] : []),
    ...(repo.lfsPointers ? [["Git LFS", "files stay pointers"]] : []),
    ...(repo.knownFailures?.length ? [["may fail", repo.knownFailures.join(", ")]] : []),
    ...(repo.landing === "branch" ? [] : [["landing", repo.landing]]),
    ...extras.filter(([, names]) => names !== ""),
  ].flatMap(([label = "", text = ""]) =>
    text
      .trim()
      .split("\n")
      .map((line, at) => [at === 0 ? label : "", line]),
  );
}
