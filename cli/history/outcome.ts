import type { ApprovalView } from "../../shared/protocol/approvals.ts";
import { describeFlag, type Flag } from "../../shared/protocol/evidence.ts";
import { groupBy } from "../../shared/protocol/group-by.ts";
import { commandToAllow } from "../../shared/protocol/hosts.ts";
import { isGreen } from "../../shared/protocol/suite.ts";
import type { TaskView } from "../../shared/protocol/task.ts";
import { RULES } from "../../shared/protocol/verification.ts";

/** What can become of a past commit, as people are told it. */
export const OUTCOMES = {
  landed: "lands",
  empty: "changes nothing",
  waits_ci: "waits for a person (CI edit)",
  waits_tests: "waits for a person (edit to what decides a pass)",
  waits: "waits for a person",
  red: "its own suite is red",
  red_parent: "its parent's suite is red",
  setup: "setup fails",
  no_tests: "no test runs",
  flagged: "the monitor sends it back",
  altered: "lands with other files than it had",
  stopped: "stops",
} as const;
export type Outcome = keyof typeof OUTCOMES;

export interface Explanation {
  outcome: Outcome;
  /** The pipeline's own words. */
  why?: string;
  /** The setting that would mend it, if one would. */
  mend?: string;
}

/** Whether it says nothing against the org's settings or this machine. */
export function isAsItShouldBe(outcome: Outcome): boolean {
  return outcome === "landed" || outcome === "empty" || outcome.startsWith("waits");
}

/** Explains a goal that has come to rest without landing. */
export function explainStop(goal: TaskView, approval?: ApprovalView): Explanation {
  const { hold, verdict, notes, reason, tasks } = goal;
  const flags = verdict?.flags ?? [];
  if (approval?.kind === "integrity") return explainEdits(flags, goal);
  if (approval !== undefined) {
    const mend = approval.kind === "risk" ? "`oversight.riskTiers` asks for that." : undefined;
    return { outcome: "waits", why: approval.detail, mend };
  }
  if (hold?.reason === "no_test_command")
    return { outcome: "no_tests", why: hold.detail.replace(/\. .*/s, "."), mend: hold.next };
  if (hold?.reason === "baseline") {
    const baseline = tasks.find(({ label }) => label === "baseline");
    return explainRed("red_parent", baseline?.reason ?? hold.detail.replace(/^.*\n/, ""));
  }
  if (hold !== undefined) return { outcome: "stopped", why: hold.detail };

  const why = notes.at(-1)?.replace(/^Attempt \d+: /, "") ?? reason ?? "";
  if (flags.some(({ asked }) => !asked)) return { outcome: "flagged", why };
  if (verdict?.evidence.some((run) => !isGreen(run))) return explainRed("red", why);
  return { outcome: "stopped", why };
}

function explainEdits(flags: Flag[], { mergesInto }: TaskView): Explanation {
  const open = flags.filter(({ allowed }) => !allowed);
  const why = open.map(describeFlag).join("\n");
  if (open.some(({ rule }) => rule === "ci")) return { outcome: "waits_ci", why };
  const byRule = groupBy(open, ({ rule }) => rule ?? "");
  const allow = [...byRule]
    .filter(([name]) => RULES.some((rule) => rule === name))
    .map(([rule, same]) => ({ rule, paths: [...new Set(same.map(({ path }) => path))] }));
  const ways = [
    mergesInto && "Under `landing: branch` or `pr`, a declared edit needs only the judge's yes.",
    allow.length > 0 &&
      `To let such edits pass, add to \`verification.allow\`: ${JSON.stringify(allow)}`,
  ];
  return { outcome: "waits_tests", why, mend: ways.filter(Boolean).join(" ") || undefined };
}

const MENDS: Record<string, string> = {
  setup: "Set `setupCommand`, or give it what it lacks with `env` or `sandbox.readPaths`.",
  test:
    "If it is green outside Downbeat, set `testCommand`, or give it what it lacks with " +
    "`setupCommand`, `env` or `services`. Tests that may fail go in `knownFailures`.",
  check: "Set `checkCommands`.",
};

/** `why` is what `describeRedRun` wrote. */
function explainRed(outcome: Outcome, why: string): Explanation {
  const [headline = "", step = ""] =
    /The (\w+) command `[\s\S]*?` (?:exited|was|ran) .*/.exec(why) ?? [];
  if (step === "") return { outcome: "stopped", why };
  const mend = mendFor(headline, why) ?? MENDS[step];
  if (headline.endsWith("ran no test.")) return { outcome: "no_tests", why, mend };
  return { outcome: step === "setup" ? "setup" : outcome, why, mend };
}

function mendFor(headline: string, why: string): string | undefined {
  const lists = [...why.matchAll(/sandbox\.allowedHosts '\[([\w.:*",-]+)\]'/g)];
  const hosts = lists.flatMap(([, list = ""]) => list.replaceAll('"', "").split(","));
  if (hosts.length > 0) return `If you trust these hosts: ${commandToAllow([], hosts)}`;
  if (headline.includes("at its time limit")) return "Raise `commandTimeoutSeconds`.";
  if (headline.endsWith("exited with code 127."))
    return "A program is missing. Install it, or have `setupCommand` do so.";
  return undefined;
}
