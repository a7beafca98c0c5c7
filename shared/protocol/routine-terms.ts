import { formatUsd } from "./money.ts";
import {
  GOALS_PER_DAY,
  MAX_WAITING_COUNTED,
  type RoutineHistory,
  type RoutineTerms,
} from "./routine.ts";
import { describeTiming } from "./schedule.ts";
import { plural } from "./text.ts";

/** A term that was added has no `from`, and one that was taken away has no `to`. */
export interface TermChange {
  name: string;
  from?: string;
  to?: string;
}

/** Each term that is set, as text, by the name that people know it by. */
export function describeTerms(terms: RoutineTerms): Record<string, string | undefined> {
  const { employee, overlap, missed, repo, base, priority, budgetUsd, trust, env = {} } = terms;
  const { webhookSecret, goalsPerDay = webhookSecret && GOALS_PER_DAY } = terms;
  return {
    employee,
    schedule: describeTiming(terms),
    "webhook secret": webhookSecret,
    "goals per day": goalsPerDay?.toString(),
    overlap,
    missed,
    repo,
    base,
    priority,
    budget: budgetUsd === undefined ? undefined : formatUsd(budgetUsd),
    trust,
    ...Object.fromEntries(Object.entries(env).map(([name, value]) => [`env ${name}`, value])),
    intent: terms.intent,
  };
}

/** What fires it, such as "daily 09:00 (UTC) or by webhook". */
export function describeTriggers(terms: RoutineTerms): string {
  const triggers = [terms.schedule && describeTiming(terms), terms.webhookSecret && "by webhook"];
  return triggers.filter(Boolean).join(" or ");
}

export function describeWaiting({ waiting }: RoutineHistory): string | undefined {
  if (waiting === undefined) return undefined;
  return plural(waiting, "payload") + (waiting < MAX_WAITING_COUNTED ? "" : " or more");
}

/** With nothing to compare them with, all the terms are new. */
export function changedTerms(terms: RoutineTerms, before?: RoutineTerms): TermChange[] {
  const [from, to] = [before ? describeTerms(before) : {}, describeTerms(terms)];
  return Object.keys({ ...to, ...from })
    .filter((name) => from[name] !== to[name])
    .map((name) => ({ name, from: from[name], to: to[name] }));
}

/** Newest first, each with what it changed. */
export function compareRevisions({
  revisions,
}: RoutineHistory): (RoutineHistory["revisions"][number] & { changes: TermChange[] })[] {
  return revisions.map((one, at) => ({ ...one, changes: changedTerms(one, revisions[at + 1]) }));
}
