import type { LandJob, Proof, QueuedChange } from "../../shared/protocol/landing.ts";
import type { BeatContext } from "../beats/context.ts";
import { withChange } from "../beats/reruns.ts";
import { testCommit } from "../beats/suite.ts";
import { mergeLanded } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { BatchTester, Revision } from "./bisect.ts";

export async function createBatchTester(
  context: BeatContext,
  job: LandJob,
  tip: Revision,
): Promise<BatchTester> {
  const { mirror, log, assignment } = context;
  const passed = new Map<string, Proof>();
  if (job.provenTree !== undefined) passed.set(job.provenTree, { provenTree: job.provenTree });
  for (const { commit } of job.changes.filter(({ tested }) => tested)) {
    passed.set(await mirror.treeOf(commit), { sameTreeAs: commit });
  }
  // The base branch is what any new goal would trust, with its manifests as they are now.
  const trustedBase = job.isBaseBranch ? tip.commit : assignment.trustedBase;
  const trusting = { ...context, assignment: { ...assignment, trustedBase } };
  return {
    passed,
    failed: new Map(),
    passesNeeded: withChange(assignment),
    isTipGreen: tip.commit === job.greenBase,
    beganRed: job.greenBase === undefined,
    stack: (change, onto) => stack(mirror, change, onto),
    test({ commit }) {
      log.note(`testing ${commit}`);
      return testCommit(trusting, commit);
    },
  };
}

async function stack(
  mirror: Mirror,
  change: QueuedChange,
  onto: Revision,
): ReturnType<BatchTester["stack"]> {
  const { task, keeps, message, identities } = change;
  if (keeps === change.commit) {
    if (await mirror.contains(onto.commit, keeps)) return { ...onto, task };
    const isAhead = await mirror.contains(keeps, onto.commit);
    if (isAhead) return { task, commit: keeps, tree: await mirror.treeOf(keeps) };
  }
  const { tree, conflicts } = await mergeLanded(mirror, change.commit, onto.commit);
  if (conflicts.length > 0) return { conflicts };
  const isNew = keeps !== undefined && !(await mirror.contains(onto.commit, keeps));
  const parents = isNew ? [onto.commit, keeps] : [onto.commit];
  return { task, tree, commit: await mirror.commit(tree, parents, message, identities) };
}
