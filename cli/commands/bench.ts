import { mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Client } from "../../shared/protocol/client.ts";
import {
  Ablation,
  type BenchCase,
  type ExperimentView,
  MAX_REPEATS,
} from "../../shared/protocol/experiment.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { commaList, parseUsd, wholeNumber } from "../arguments.ts";
import { withLocalOrg, withOrg } from "../connection.ts";
import { EXIT, UsageError } from "../errors.ts";
import { findHome } from "../local/locate/find.ts";
import type { SandboxFlags } from "../local/sandbox-chooser.ts";
import { temporaryFolder } from "../local/temporary.ts";
import { findLogin } from "../login-file.ts";
import { withSandboxOptions } from "../readiness.ts";
import type { Actions, OrgSession, Session } from "../session.ts";
import { resumeExperiment, runExperiment } from "./experiments.ts";

interface BenchOptions extends SandboxFlags {
  suite?: string;
  cases?: boolean;
  goals?: string[];
  arms?: string[];
  ablations?: boolean;
  repeats: number;
  verifyOracles?: boolean;
  budget?: number;
  replayBudget?: number;
  resume?: string | true;
  out?: string;
  dryRun?: boolean;
}

export function defineBench(program: Command, { act }: Actions): void {
  const terms = [
    "suite",
    "cases",
    "goals",
    "arms",
    "ablations",
    "repeats",
    "verifyOracles",
    "budget",
    "replayBudget",
    "dryRun",
  ];
  withSandboxOptions(program.command("bench"))
    .description("replay a suite of goals with hidden checks, and compare harnesses and ablations")
    .option("--suite <folder>", "a suite of your own (default: the one that ships)")
    .addOption(
      new Option("--cases", "the org's own cases, in place of a suite").conflicts([
        "suite",
        "verifyOracles",
      ]),
    )
    .option(
      "--goals <list>",
      "only these, such as ledger-*,rooms-calendar-export; or the first N",
      commaList,
    )
    .option(
      "--arms <list>",
      `versions, and any of ${Ablation.options.join(", ")} (default: the active version)`,
      commaList,
    )
    .option("--ablations", "add all four of those")
    .option(
      "--repeats <count>",
      "how often to replay each goal on each arm",
      wholeNumber(MAX_REPEATS, 1),
      1,
    )
    .addOption(
      new Option(
        "--verify-oracles",
        "call no model: see that each check fails on its base, and passes on its solution",
      ).conflicts(["arms", "ablations", "repeats", "out", "replayBudget"]),
    )
    .option(
      "--budget <usd>",
      "the cap on all of it (default: that on each replay, for all)",
      parseUsd,
    )
    .option(
      "--replay-budget <usd>",
      "the cap on each replay (default: evolve.replayBudgetUsd)",
      parseUsd,
    )
    .addOption(
      new Option("--resume [id]", "go on with the latest bench, or with this one").conflicts(terms),
    )
    .option("--out <folder>", "where to write results.json, report.md and chart.svg")
    .option("--dry-run", "only say what it may cost")
    .action(act(bench));
}

async function bench(session: Session, options: BenchOptions): Promise<number> {
  const { resume, verifyOracles: gradeOnly = false, repeats } = options;
  if (resume !== undefined) {
    const id = resume === true ? await latestBench(session) : resume;
    return await resumeExperiment(session, id, options);
  }

  const casesIn = await readGoals(session, options);
  const arms = [...(options.arms ?? []), ...(options.ablations ? Ablation.options : [])];
  const open = gradeOnly ? withAnyOrg : withOrg<number>;
  return await open(session, async (org) => {
    const { api } = org;
    const cases = await casesIn(api);
    const body = {
      cases,
      arms,
      repeats,
      gradeOnly,
      budgetUsd: options.budget,
      replayBudgetUsd: options.replayBudget,
    };
    const start = (dryRun: boolean): Promise<ExperimentView> =>
      api.bench({ body: { ...body, dryRun } });
    return await runExperiment(org, start, options);
  });
}

/** A suite is read at once, so that a mistake in it is found before any org is opened. */
async function readGoals(
  { cwd, env }: Session,
  { cases, suite: folder, goals: wanted, verifyOracles: withAnswers = false }: BenchOptions,
): Promise<(api: Client) => Promise<BenchCase[]>> {
  if (cases) {
    const { readOrgCases } = await import("../bench/cases.ts");
    return (api) => readOrgCases(api, wanted);
  }
  const { chooseGoals, readSuite, SHIPPED_SUITE } = await import("../bench/suite.ts");
  const { uploadCases } = await import("../bench/fixtures.ts");
  const suite = await readSuite(
    resolve(cwd, folder ?? SHIPPED_SUITE),
    folder ?? "the shipped suite",
  );
  const goals = chooseGoals(suite, wanted);
  return (api) => uploadCases(api, goals, { env, withAnswers });
}

async function latestBench(session: Session): Promise<string> {
  const { items } = await withOrg(session, ({ api }) => api.listExperiments({ query: {} }));
  const latest = items.find(({ kind }) => kind === "bench");
  if (latest === undefined)
    throw new UsageError("There is no bench to resume. Start one with `downbeat bench`.");
  return latest.id;
}

/** A suite can be checked where there is no org, such as in its own CI. */
async function withAnyOrg(
  session: Session,
  use: (org: OrgSession) => Promise<number>,
): Promise<number> {
  const hasOrg = (await findLogin(session.env)) ?? (await findHome(session).catch(() => undefined));
  if (hasOrg) return await withOrg(session, use);
  const home = await mkdtemp(join(temporaryFolder(session.env), "downbeat-bench-"));
  let exitCode: number = EXIT.ok;
  try {
    exitCode = await withLocalOrg(session, home, async (org) => {
      await org.api.foundOrg({});
      return await use(org);
    });
    return exitCode;
  } finally {
    if (exitCode === EXIT.ok) await rm(home, { recursive: true, force: true });
    else
      session.output.notice(
        `\nIt ran in an org of its own. For its logs: export DOWNBEAT_HOME=${shellQuote(home)}`,
      );
  }
}
