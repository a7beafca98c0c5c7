import { baselineOf } from "../../ledger/ids.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { unite } from "../../protocol/done.ts";
import { toMicros } from "../../protocol/money.ts";
import type { Employee } from "../../protocol/org.ts";
import type { Payload } from "../../protocol/payload.ts";
import type { Submission } from "../../protocol/task.ts";
import { firstLine } from "../../protocol/text.ts";
import { narrowest } from "../../protocol/trust.ts";
import { NEEDS_AN_OBLIGATION } from "../approvals/done.ts";
import { storePictures } from "../core/pictures.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { putBlob } from "../core/texts.ts";
import { type Command, transact } from "../core/transact.ts";
import { termsFor } from "../goal/assign.ts";
import { settle } from "../goal/change.ts";
import { GoalDraft } from "../goal/draft.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import {
  BRANCH_FOLDER,
  DEFAULT_REF_PREFIX,
  newIntegrationRef,
  publishedBranch,
} from "../goal/refs.ts";
import { toGoalState } from "../goal/state.ts";
import { noteSteerer } from "../goal/steerers.ts";
import { end, newTask } from "../goal/transitions.ts";
import { findMisspeltApprover } from "../org/access/approvers.ts";
import { type Requester, redeemKey } from "../org/access/receipts.ts";
import { agentConfigOf } from "../org/agent-config.ts";
import { chooseAssignee } from "../org/chart.ts";
import { activeVersion, findVersion } from "../org/harness/versions.ts";
import { loadOrg } from "../org/org.ts";
import { chooseRepo, describeRepo } from "../org/repositories/describe.ts";
import {
  codeHostOf,
  resolveBase,
  resolveBaseBranch,
  resolveRevision,
  resolveSource,
} from "../org/repositories/remote.ts";
import { pushesNothing } from "../trust/posture.ts";
import { follow } from "./predecessors.ts";
import { planSignatures, type SignaturePlan } from "./signatures.ts";

/** What must be asked of git before a goal can be recorded. */
export interface ResolvedBase extends SignaturePlan {
  id: string;
  repo: Repo;
  base: string;
  baseBranch?: string;
  source?: string;
  unbranched?: true;
  proposal?: Goal["proposal"];
}

export interface NewGoal
  extends ResolvedBase,
    Pick<
      Goal,
      | "requester"
      | "requesterIdentity"
      | "routine"
      | "env"
      | "issue"
      | "confidential"
      | "experiment"
      | "replay"
      | "attachments"
      | "continues"
      | "after"
    > {
  submission: Omit<Submission, "attachments">;
  /** Data from outside, which makes the goal low-trust at best. */
  payloads?: Payload[];
  /** Those who wrote any of its intent. The requester may be among them. */
  coauthors?: string[];
  /** By default the active version. */
  harness?: string;
  /** For a goal of one beat, which changes no code. */
  singleBeat?: { step: "trial" | "evolve"; employee?: Employee };
}

/** Records a goal, and returns its id. */
export async function submitGoal(
  kernel: Kernel,
  submission: Submission,
  requester: Requester,
  singleBeat?: NewGoal["singleBeat"],
): Promise<string | Refusal> {
  const misspelling = await findMisspeltApprover(readerOf(kernel), submission.done);
  if (misspelling !== undefined) return misspelling;
  const resolved = await resolveGoalBase(kernel, submission);
  if (isRefusal(resolved)) return resolved;
  const { pictures, refused } = await storePictures(
    kernel.blobs,
    resolved.id,
    submission.attachments ?? [],
  );
  if (refused[0] !== undefined) return refuse("invalid", refused[0]);
  return await transact(kernel, async (command) => {
    // The same request is the same from the CLI and from `curl`.
    const { origin = { kind: "api" }, ...request } = submission;
    const earlier = await redeemKey(command, requester, "goal", request, resolved.id);
    if (earlier !== undefined) return earlier;
    const goal = {
      ...resolved,
      submission: { ...request, origin },
      attachments: pictures,
      requester: requester.person,
      singleBeat,
    };
    return (await recordGoal(command, goal)) ?? resolved.id;
  });
}

export async function resolveGoalBase(
  ports: Ports,
  wanted: Pick<Submission, "repo" | "base">,
): Promise<ResolvedBase | Refusal> {
  const org = await loadOrg(readerOf(ports));
  const repo = chooseRepo(org, wanted.repo);
  if (isRefusal(repo)) return repo;
  // A ref of a goal from format 4 may still hide its branch's short name.
  const revision = wanted.base?.startsWith(`${BRANCH_FOLDER}/`)
    ? `refs/heads/${wanted.base}`
    : wanted.base;
  const [base, obstacle] = await Promise.all([
    resolveBase(ports, repo, revision),
    resolveRevision(ports, repo, `refs/heads/${BRANCH_FOLDER}`),
  ]);
  if (typeof obstacle === "string") {
    const detail = `A branch called ${BRANCH_FOLDER} would keep the result from being published.`;
    return refuse("invalid", `${detail} Rename it: git branch -m ${BRANCH_FOLDER} <name>`);
  }
  if (isRefusal(base)) return base;
  const { landing } = describeRepo(org.config, repo);
  if (landing === "pr" && codeHostOf(ports, org.config, repo.url) === undefined) {
    const places = ports.codeHosts.flatMap((host) => host.address(org.config) ?? []).join(" or ");
    const settings = ports.codeHosts
      .map(({ addressSetting }) => `\`${addressSetting}\``)
      .join(", ");
    const detail = `${repo.name} lands by pull request, but is not on ${places}.`;
    return refuse("invalid", `${detail} Set ${settings}, or another \`landing\`.`);
  }
  const baseBranch =
    landing === "branch" ? undefined : await resolveBaseBranch(ports, repo, revision);
  const proposal = landing === "pr" ? { causes: [] } : undefined;
  if (isRefusal(baseBranch)) return baseBranch;
  const source = baseBranch
    ? `refs/heads/${baseBranch}`
    : await resolveSource(ports, repo, revision);
  if (isRefusal(source)) return source;
  const unbranched = (!source && (await ports.git.isUnbranched?.(repo, base))) || undefined;
  // A goal's id starts with a letter, so that no shell or spreadsheet takes it for a number.
  const id = `g${ports.random.text(9)}`;
  const signatures = await planSignatures(ports, org.config, repo, {
    base: /^refs\/heads\/(.+)$/.exec(source ?? "")?.[1],
    published: publishedBranch(id),
  });
  return { id, repo, base, baseBranch, source, unbranched, proposal, ...signatures };
}

/** Within a larger command, so that a goal commits together with its cause. */
export async function recordGoal(
  command: Command<Kernel>,
  given: NewGoal,
): Promise<Refusal | undefined> {
  const { id, repo, base, baseBranch, submission, requester, routine, env, singleBeat, replay } =
    given;
  if ((await command.get(Goals, id)) !== undefined) return undefined;
  const org = await loadOrg(command);
  const assignee = singleBeat?.employee ?? chooseAssignee(org, submission.assignee);
  if (isRefusal(assignee)) return assignee;
  if (submission.done?.length === 0) return refuse("invalid", `${NEEDS_AN_OBLIGATION}.`);

  const { harness = activeVersion(org) } = given;
  const version = await findVersion(command, harness);
  if (isRefusal(version)) return version;

  const { payloads } = given;
  const { refPrefix = DEFAULT_REF_PREFIX } = repo.settings;
  const goal: Goal = {
    id,
    repo: repo.name,
    base,
    tip: base,
    baseBranch,
    source: given.source,
    unbranched: given.unbranched,
    proposal: given.proposal,
    hostSigns: given.hostSigns,
    issue: given.issue,
    confidential: isConfidential(given),
    refPrefix,
    ref: newIntegrationRef(refPrefix, id),
    harness,
    passThreshold: version?.passThreshold,
    experiment: given.experiment,
    replay,
    requester,
    requesterIdentity: given.requesterIdentity,
    origin: submission.origin,
    attachments: given.attachments?.length ? given.attachments : undefined,
    routine,
    env,
    payloads: payloads && (await putBlob(command.ports.blobs, id, JSON.stringify(payloads))),
    continues: given.continues,
    after: given.after,
    createdAt: command.now,
    waits: { past: {} },
    sequence: 0,
    budget: { cap: toMicros(submission.budgetUsd ?? org.config.goalBudgetUsd), spent: 0, lent: 0 },
  };
  const draft = new GoalDraft(command, toGoalState(org, goal, [], command.now));
  for (const name of given.coauthors ?? []) if (name !== requester) noteSteerer(draft, name);
  const task = rootTask(draft, submission, assignee);
  const root = singleBeat ? singleBeatTask(task, singleBeat.step) : task;
  if (given.unsignable && landsCode(goal, root)) return refuse("invalid", given.unsignable);
  await draft.move(root);
  const baseline = baselineBeside(root);
  await draft.move(
    singleBeat || replay?.gradeOnly ? end(baseline, "done", "this goal needs none") : baseline,
  );
  draft.emit("goal.submitted", root, firstLine(submission.intent));
  if (replay?.gradeOnly) await draft.move(end(root, "done", "its base is scored as it is"));
  const refusal = submission.after?.length
    ? await follow(draft, [...new Set(submission.after)])
    : undefined;
  if (refusal === undefined) await settle(draft);
  return refusal;
}

function isConfidential({ confidential, issue, payloads }: NewGoal): Goal["confidential"] {
  return confidential ?? issue?.standalone ?? (payloads && true);
}

function landsCode(goal: Goal, { step, outcome, trust }: Task): boolean {
  return step !== "trial" && step !== "evolve" && !outcome && !pushesNothing(goal, trust);
}

function rootTask(draft: GoalDraft, submission: Submission, assignee: Employee): Task {
  const { org, goal, now } = draft;
  const terms = termsFor(draft, assignee);
  const gates = [...new Set([...(submission.gates ?? []), ...org.config.oversight.gates])];
  const approval = gates.includes("result") ? [{ kind: "approval" } as const] : [];
  return newTask({
    ...terms,
    id: goal.id,
    label: "goal",
    intent: { text: submission.intent },
    obligations: unite(submission.done ?? terms.obligations, approval),
    gates: gates.flatMap((gate) =>
      gate === "hire" || gate === "result" ? [] : { gate, by: goal.requester },
    ),
    priority: submission.priority ?? "medium",
    trust: narrowest(
      submission.trust,
      goal.payloads ? "low" : undefined,
      agentConfigOf(org, assignee).trust,
    ),
    submittedAt: now,
    createdAt: now,
  });
}

/** Such a goal lands nothing, so it has no gate to pass. */
function singleBeatTask(root: Task, step: "trial" | "evolve"): Task {
  return { ...root, step, obligations: [], gates: undefined, trust: undefined, outcome: undefined };
}

/** As a task, the baseline gets its queue, lease and recovery like any other. */
function baselineBeside({ id, priority, submittedAt, createdAt, lastAttempt }: Task): Task {
  return newTask({
    id: baselineOf(id),
    parent: id,
    label: "baseline",
    intent: { text: "Run setup and the tests on the base commit" },
    step: "baseline",
    obligations: [],
    ...{ priority, submittedAt, createdAt, lastAttempt },
  });
}
