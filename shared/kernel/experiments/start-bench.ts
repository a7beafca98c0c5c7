import type { Reader } from "../../ledger/reader.ts";
import type { ReplayCase } from "../../ledger/rows/eval-case.ts";
import {
  ALL_EXPERIMENTS,
  type Experiment,
  Experiments,
  type Round,
} from "../../ledger/rows/experiment.ts";
import {
  Ablation,
  type Arm,
  type BenchCase,
  type BenchRequest,
  MAX_BENCH_CASES,
  type SetAside,
} from "../../protocol/experiment.ts";
import { formatUsd, toMicros, toUsd } from "../../protocol/money.ts";
import { ORG } from "../../protocol/names.ts";
import type { CommitBundle } from "../../protocol/runner.ts";
import { digest } from "../core/digest.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { putBlob } from "../core/texts.ts";
import { transact } from "../core/transact.ts";
import { readLessons } from "../lessons/book.ts";
import { type Requester, redeemKey } from "../org/access/receipts.ts";
import { chooseAssignee } from "../org/chart.ts";
import { activeVersion, findVersion } from "../org/harness/versions.ts";
import { loadOrg, type Org } from "../org/org.ts";
import { bundleKey, readBundle } from "../trust/bundles.ts";
import { armOf, findBase, newExperiment, startExperiment } from "./record.ts";
import { freezeCases, storeTexts } from "./replay-cases.ts";
import { soloEngineer } from "./replays.ts";
import { roundOf } from "./schedule.ts";

/** For a goal that calls no model, and pays only for its runner. */
const GRADING_BUDGET_USD = 0.1;

const MAX_REPLAYS = 2000;
const RECENT_ROWS = 20;

export async function putBundle({ blobs }: Ports, bundle: CommitBundle): Promise<{ id: string }> {
  const text = JSON.stringify(bundle);
  const id = digest(text);
  await blobs.put(bundleKey(id), text);
  return { id };
}

export async function startBench(
  ports: Ports,
  request: BenchRequest,
  requester: Requester,
): Promise<Experiment | Refusal> {
  const planned = await planBench(ports, request, requester.person);
  if (isRefusal(planned) || request.dryRun) return planned;
  return await transact(ports, async (command) => {
    const earlier = await redeemKey(command, requester, "bench", request, planned.id);
    if (isRefusal(earlier)) return earlier;
    const recent = await command.find({ ...ALL_EXPERIMENTS, descending: true, limit: RECENT_ROWS });
    const twin = (await command.atAll(Experiments, recent)).find(
      ({ request, end }) => request === planned.request && end === undefined,
    );
    const known = (await command.get(Experiments, earlier ?? planned.id)) ?? twin;
    if (known === undefined) startExperiment(command, planned);
    return known ?? planned;
  });
}

async function planBench(
  ports: Ports,
  request: BenchRequest,
  requester: string,
): Promise<Experiment | Refusal> {
  const reader = readerOf(ports);
  const org = await loadOrg(reader);
  const { gradeOnly, cases, repeats } = request;
  const arms = await chooseArms(reader, org, gradeOnly ? [] : request.arms);
  if (isRefusal(arms)) return arms;
  const problem = problemWith(request, arms.length);
  if (problem !== undefined) return refuse("invalid", problem);
  const taker = chooseAssignee(org, undefined);
  if (isRefusal(taker)) return taker;

  const found = await Promise.all(cases.map((one) => toReplayCase(ports, org, one)));
  const replayCases = found.flatMap((one) => ("subject" in one ? [] : one));
  const setAside = found.flatMap((one) => ("subject" in one ? one : []));
  if (replayCases.length === 0)
    return refuse("invalid", `No goal can be run. ${setAside[0]?.subject}: ${setAside[0]?.reason}`);

  const perReplay = toMicros(
    gradeOnly ? GRADING_BUDGET_USD : (request.replayBudgetUsd ?? org.config.evolve.replayBudgetUsd),
  );
  const most = replayCases.length * arms.length * repeats * perReplay;
  const cap = Math.min(most, toMicros(request.budgetUsd ?? Number.POSITIVE_INFINITY));
  if (cap < perReplay)
    return refuse(
      "invalid",
      `That budget cannot start one replay, which may cost ${formatUsd(toUsd(perReplay))}. Raise it, or lower --replay-budget.`,
    );
  const lessons = gradeOnly ? [] : await readLessons(reader);
  // Git need not pack the same commit to the same bytes twice.
  const asked = replayCases.map(({ fixture, ...rest }) => ({
    ...rest,
    fixture: fixture && { ...fixture, bundle: "" },
  }));
  return newExperiment(ports, org, {
    ...{ requester, arms, setAside, cap, perReplay },
    kind: gradeOnly ? "oracles" : "bench",
    cases: await freezeCases(ports.blobs, replayCases),
    lessons: {
      blob: await putBlob(ports.blobs, ORG, JSON.stringify(lessons)),
      count: lessons.length,
    },
    request: digest(JSON.stringify([asked, arms, repeats, gradeOnly, perReplay, cap])),
    rounds: roundsFor(replayCases, arms, repeats),
  });
}

function problemWith(
  { cases, repeats, gradeOnly }: BenchRequest,
  arms: number,
): string | undefined {
  const twin = cases.find(({ id }, at) => cases.findIndex((one) => one.id === id) !== at);
  if (twin !== undefined) return `Two goals are called ${twin.id}.`;
  if (!gradeOnly && cases.length > MAX_BENCH_CASES)
    return `A bench has at most ${MAX_BENCH_CASES} goals.`;
  const replays = cases.length * arms * repeats;
  return replays > MAX_REPLAYS
    ? `That is ${replays} replays, and a bench has at most ${MAX_REPLAYS}.`
    : undefined;
}

/** The versions come first. An ablation takes something from the first of them. */
async function chooseArms(reader: Reader, org: Org, given: string[]): Promise<Arm[] | Refusal> {
  const names = [...new Set(given)];
  const ablations = Ablation.options.filter((name) => names.includes(name));
  const versions = names.filter((name) => !Ablation.safeParse(name).success);
  for (const name of versions) {
    if (isRefusal(await findVersion(reader, name))) {
      const choices = `a version from \`downbeat harness list\`, or one of ${Ablation.options.join(", ")}`;
      return refuse("invalid", `Unknown arm "${name}". Give ${choices}.`);
    }
  }
  const engineer = ablations.includes("solo") ? soloEngineer(org) : undefined;
  if (isRefusal(engineer)) return engineer;
  const [harness = activeVersion(org), ...others] = versions;
  return [
    ...[harness, ...others].map(armOf),
    ...ablations.map((ablation) => ({ name: ablation, harness, ablation })),
  ];
}

/** The solo arm goes last, since its cap is what the first arm spent. */
function roundsFor(replayCases: ReplayCase[], arms: Arm[], repeats: number): Round[] {
  const placesOf = (isSolo: boolean): number[] =>
    arms.flatMap(({ ablation }, place) => ((ablation === "solo") === isSolo ? place : []));
  return [placesOf(false), placesOf(true)]
    .filter((places) => places.length > 0)
    .flatMap((places) =>
      Array.from({ length: repeats }, (_, index) => roundOf(replayCases, places, index + 1)),
    );
}

async function toReplayCase(
  ports: Ports,
  org: Org,
  given: BenchCase,
): Promise<ReplayCase | SetAside> {
  const { id, repo, fixture, assignee } = given;
  const base = fixture
    ? await baseOfBundle(ports, fixture.bundle)
    : await findBase(ports, org, given);
  if (isRefusal(base)) return { subject: id, reason: base.detail };
  return { id, repo, base, fixture, assignee, ...(await storeTexts(ports.blobs, given)) };
}

async function baseOfBundle({ blobs }: Ports, id: string): Promise<string | Refusal> {
  return (
    (await readBundle(blobs, bundleKey(id)))?.commit ??
    refuse("invalid", `There is no bundle ${id}.`)
  );
}
