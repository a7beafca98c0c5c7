import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import {
  describeFlag,
  describeResult,
  describeTestFiles,
  type Evidence,
  type RunSummary,
  type Verdict,
} from "../../../../shared/protocol/evidence.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { isGreen } from "../../../../shared/protocol/suite.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { Card, Facts } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { Table } from "../parts/table.tsx";
import { Prose, ShortCommit } from "../parts/text.tsx";

type Step = RunSummary & { step: string };

/** The latest verdict, and once the work has landed, all that let it through. */
export function VerdictCard({ task: { verdict, evidence } }: { task: TaskView }): ReactNode {
  if (verdict === undefined) return null;
  const steps: Step[] = evidence?.commands ?? [
    ...verdict.evidence.map((ran) => ({ ...ran, step: "verify" })),
    ...(verdict.regraded ?? []).map((ran) => ({ ...ran, step: "regrade" })),
  ];
  const { pass } = verdict;
  const badge = <Badge tone={pass ? "good" : "bad"}>{pass ? "passed" : "rejected"}</Badge>;
  return (
    <Card title={evidence ? "Verdict and evidence" : "Latest verdict"} aside={badge}>
      {verdict.summary && <Prose text={verdict.summary} />}
      <Facts rows={{ ...verdictFacts(verdict), ...(evidence && landingFacts(evidence)) }} />
      {steps.length > 0 && (
        <Table
          name="What ran"
          rows={steps}
          columns={{ "What ran": nameOf, Step: ({ step }) => step, Result: resultOf }}
        />
      )}
    </Card>
  );
}

function verdictFacts(verdict: Verdict): Record<string, ReactNode> {
  const { commit, reviewer, score, opinions = [], flags, testFiles, size, mutation } = verdict;
  const votes = opinions.map((one) => `${one.model}: ${one.pass ? "yes" : "no"}, ${one.score}`);
  return {
    Commit: <ShortCommit id={commit} />,
    Review: score === undefined ? "none" : `by ${reviewer}, score ${score}`,
    "Given on": verdict.givenOn && `${verdict.givenOn}, which has the same tree`,
    Judges: opinions.some(({ seat }) => seat !== "strong") && votes.join("\n"),
    "Integrity flags": flags && (flags.map(describeFlag).join("\n") || "none"),
    Tests: testFiles && describeTestFiles(testFiles),
    "Lines changed": size && String(size.lines),
    Mutants: mutation && `${mutation.killed} of ${mutation.mutants} killed`,
  };
}

function landingFacts(evidence: Evidence): Record<string, ReactNode> {
  const { commit, target, repairs, approvals, contract, costUsd } = evidence;
  const latest = repairs?.at(-1);
  const place = target && `on ${target}`;
  return {
    Landed: (
      <>
        as <ShortCommit id={commit} /> {!latest && place}
      </>
    ),
    Repaired: latest && (
      <>
        as <ShortCommit id={latest.commit} /> {place}
      </>
    ),
    Approvals: approvals
      .map(({ kind, decider = "a person" }) => `${kind}, by ${decider}`)
      .join("\n"),
    Contract: contract && <code>{contract}</code>,
    Cost: formatUsd(costUsd),
  };
}

function nameOf({ name, command }: Step): ReactNode {
  return command === undefined ? `hidden check ${name}` : <code>{command}</code>;
}

function resultOf(ran: Step): ReactNode {
  return (
    <Badge tone={isGreen(ran) ? "good" : "bad"}>
      {isGreen(ran) ? <Check /> : <X />}
      {describeResult(ran)}
    </Badge>
  );
}
