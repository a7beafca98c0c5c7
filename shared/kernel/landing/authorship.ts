import type { Task } from "../../ledger/rows/task.ts";
import {
  type Committing,
  formatIdentity,
  type Identities,
  type Identity,
  isUnaddressed,
  type OwnCommitter,
  parseIdentity,
  type Signing,
  unaddressed,
} from "../../protocol/commits.ts";
import { explainMissingSecret } from "../../protocol/provider.ts";
import type { BeatKind } from "../../protocol/task.ts";
import type { Ports } from "../core/ports.ts";
import { type GoalState, unmergedWork } from "../goal/state.ts";
import { Disclosure } from "../trust/disclosure.ts";
import { pushesNothing } from "../trust/posture.ts";

/** Whose a task's commit is. `own` is absent unless the org is on its user's machine. */
export function identitiesFor(state: GoalState, task: Task, own?: OwnCommitter): Identities {
  const { commits } = state.org.config;
  const { identity: requester } = requesterOf(state, task, own);
  const given = parseIdentity(commits.author);
  const author =
    given ??
    own?.identities?.author ??
    requester ??
    unaddressed(task.assignee ?? "downbeat").author;
  // A host checks a signature against the committer's account.
  const isOwn = given === undefined || ownSigning(state, own) !== undefined;
  const committer = (isOwn && own?.identities?.committer) || author;
  return { author, committer };
}

/** The trailers that credit the requester and sign off. */
export function creditsFor(
  state: GoalState,
  task: Task,
  own: OwnCommitter | undefined,
  disclosure: Disclosure,
): string[] {
  const { person, identity: requester } = requesterOf(state, task, own);
  const { author } = identitiesFor(state, task, own);
  const credits: string[] = [];
  if (requester === undefined)
    credits.push(`Requested-by: ${disclosure.name(person).replace(/[\s\p{Cc}]+/gu, " ")}`);
  else if (requester.email.toLowerCase() !== author.email.toLowerCase())
    credits.push(`Co-authored-by: ${formatIdentity(requester)}`);
  if (state.org.config.commits.signOff && !isUnaddressed(author))
    credits.push(`Signed-off-by: ${formatIdentity(author)}`);
  return credits;
}

/** What a beat needs to make commits for people, if it makes any. No agent runs in such a beat. */
export async function committingFor(
  ports: Ports,
  state: GoalState,
  task: Task,
  { kind, own }: { kind: BeatKind; own?: OwnCommitter },
): Promise<Committing | { missing: string } | undefined> {
  const isMerging = kind === "baseline" && unmergedWork(state).length > 0;
  if (kind !== "land" && kind !== "trial" && !isMerging) return undefined;
  const identities = identitiesFor(state, task, own);
  const credits = creditsFor(state, task, own, await Disclosure.of(ports, state));
  const trailers = [`Downbeat-Goal: ${state.goal.id}`, ...credits].join("\n");
  const { signingKey } = state.org.config.commits;
  if (signingKey === undefined || !maySign(state))
    return { identities, trailers, signing: ownSigning(state, own) ?? hostSigning(state, task) };
  const key = await ports.secrets.resolve(signingKey);
  if (key === undefined) return { missing: explainMissingSecret("signing key", signingKey) };
  return { identities, trailers, signing: { kind: "key", key } };
}

/** Nobody receives a replay's commits. */
function maySign({ org, goal }: GoalState): boolean {
  return org.config.commits.sign && goal.replay === undefined;
}

function ownSigning(state: GoalState, own: OwnCommitter | undefined): OwnCommitter["signing"] {
  const hasKey = state.org.config.commits.signingKey !== undefined;
  return maySign(state) && !hasKey ? own?.signing : undefined;
}

/** The host is never sent read-only work. */
function hostSigning(state: GoalState, task: Task): Signing | undefined {
  const { goal } = state;
  const signs = goal.hostSigns && maySign(state) && !pushesNothing(goal, task.ranAs);
  return signs ? { kind: "host" } : undefined;
}

/** A repair that a reviewer asked for is that reviewer's. */
function requesterOf(
  { org, goal }: GoalState,
  task: Task,
  own: OwnCommitter | undefined,
): { person: string; identity?: Identity } {
  const { requester: person = goal.requester, requesterIdentity } = task.requester ? task : goal;
  const listed = parseIdentity(new Map(Object.entries(org.config.commits.people)).get(person));
  const local = person === own?.person ? own.identities?.author : undefined;
  return { person, identity: listed ?? requesterIdentity ?? local };
}
