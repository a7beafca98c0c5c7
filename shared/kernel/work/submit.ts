import { baselineOf } from "../../ledger/ids.ts";
import { Reader } from "../../ledger/reader.ts";
import { type Goal, Goals } from "../../ledger/rows/goal.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import type { Task } from "../../ledger/rows/task.ts";
import { toMicros } from "../../protocol/money.ts";
import type { Employee } from "../../protocol/org.ts";
import type { Submission } from "../../protocol/task.ts";
import { firstLine } from "../../protocol/text.ts";
import { narrowest } from "../../protocol/trust.ts";
import { HARNESS_VERSION } from "../../roles/harness.ts";
import { roleOf } from "../../roles/roles.ts";
import { type Requester, redeemKey } from "../access/receipts.ts";
import { BRANCH_FOLDER, DEFAULT_REF_PREFIX } from "../landing/refs.ts";
import { NOT_FOUNDED } from "../org/found.ts";
import { employeeNamed, loadOrg, type Org } from "../org/org.ts";
import type { Ports } from "../ports.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { resolveBase, resolveRevision } from "../repositories/access.ts";
import { chooseRepo } from "../repositories/repos.ts";
import { transact } from "../transact.ts";
import { castingOf } from "../workforce/casting.ts";
import { settle } from "./change-goal.ts";
import { GoalDraft } from "./goal-draft.ts";
import { toGoalState } from "./goal-state.ts";
import { attemptsFor } from "./rules.ts";
import { end, newTask } from "./transitions.ts";

/** Records a goal, and returns its id. */
export async function submitGoal(
  ports: Ports,
  submission: Submission,
  requester: Requester,
  firstStep?: "trial",
): Promise<string | Refusal> {
  const org = await loadOrg(new Reader(ports.store));
  const repo = chooseRepo(org, submission.repo);
  if (isRefusal(repo)) return repo;
  const assignee = chooseAssignee(org, submission.assignee);
  if (isRefusal(assignee)) return assignee;
  const base = await startingCommit(ports, repo, submission.base);
  if (isRefusal(base)) return base;

  // A goal's id starts with a letter, so that no shell or spreadsheet takes it for a number.
  const id = `g${ports.random.text(9)}`;
  return await transact(ports, async (command) => {
    const use = { kind: "goal", request: submission, created: id };
    const earlier = await redeemKey(command, requester, use);
    if (earlier !== undefined) return earlier;
    if ((await command.get(Goals, id)) !== undefined) return id;

    const cap = toMicros(submission.budgetUsd ?? org.config.goalBudgetUsd);
    const goal: Goal = {
      id,
      repo: repo.name,
      base,
      tip: base,
      refPrefix: repo.settings.refPrefix ?? DEFAULT_REF_PREFIX,
      harness: HARNESS_VERSION,
      requester: requester.person,
      createdAt: command.now,
      sequence: 0,
      budget: { cap, spent: 0, lent: 0 },
    };
    const draft = new GoalDraft(command, toGoalState(org, goal, [], command.now));
    const root = rootTask(draft, submission, assignee, firstStep);
    draft.put(root);
    const baseline = baselineBeside(root);
    draft.put(firstStep === "trial" ? end(baseline, "done", "a trial needs none") : baseline);
    draft.emit("goal.submitted", root, firstLine(submission.intent));
    await settle(draft);
    return id;
  });
}

function rootTask(
  draft: GoalDraft,
  submission: Submission,
  assignee: Employee,
  firstStep?: "trial",
): Task {
  const { duty, obligations } = roleOf(assignee);
  const step = firstStep ?? (duty === "manage" ? "plan" : "work");
  return newTask({
    id: draft.goal.id,
    label: "goal",
    intent: { text: submission.intent },
    step,
    assignee: assignee.name,
    obligations,
    lastAttempt: attemptsFor(draft, step),
    priority: submission.priority ?? "medium",
    trust: narrowest(submission.trust, castingOf(draft.org, assignee).trust),
    submittedAt: draft.now,
    createdAt: draft.now,
  });
}

/** As a task, the baseline gets its queue, lease and recovery like any other. */
function baselineBeside(root: Task): Task {
  return {
    ...root,
    id: baselineOf(root.id),
    parent: root.id,
    label: "baseline",
    intent: { text: "Run setup and the tests on the base commit" },
    step: "baseline",
    assignee: undefined,
    obligations: [],
    trust: undefined,
  };
}

async function startingCommit(
  ports: Ports,
  repo: Repo,
  revision?: string,
): Promise<string | Refusal> {
  const [base, obstacle] = await Promise.all([
    resolveBase(ports, repo, revision),
    resolveRevision(ports, repo, `refs/heads/${BRANCH_FOLDER}`),
  ]);
  if (typeof obstacle !== "string") return base;
  const detail = `A branch called ${BRANCH_FOLDER} would keep the result from being published.`;
  return refuse("invalid", `${detail} Rename it: git branch -m ${BRANCH_FOLDER} <name>`);
}

function chooseAssignee(org: Org, name: string | undefined): Employee | Refusal {
  const able = org.employees.filter((one) => ["manage", "build"].includes(roleOf(one).duty));
  const chosen =
    name === undefined ? able.find((one) => one.reportsTo === undefined) : employeeNamed(org, name);
  if (chosen !== undefined && able.includes(chosen)) return chosen;
  if (able.length === 0) return NOT_FOUNDED;
  const problem = chosen
    ? `${name} is a ${chosen.role}, and takes no goals`
    : `Unknown employee "${name}"`;
  return refuse("invalid", `${problem}. Choose one of: ${able.map((one) => one.name).join(", ")}.`);
}
