import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { BeatKind, BeatView } from "../../../../shared/protocol/task.ts";
import { clip, firstLine } from "../../../../shared/protocol/text.ts";
import { logPath } from "../data/paths.ts";
import type { Step } from "../log/parse.ts";
import { useSteps } from "../log/read.ts";
import { Steps } from "../log/steps.tsx";
import { Turn } from "./turn.tsx";

const LATEST_STEPS = 3;
const LINE_CHARACTERS = 120;

const DOING: Record<BeatKind, string> = {
  baseline: "testing the base commit",
  plan: "planning",
  work: "working",
  oracle: "writing hidden tests",
  verify: "verifying",
  integrate: "reviewing the plan and its results",
  land: "landing",
  trial: "trying the setup",
  learn: "drawing lessons",
  evolve: "revising the harness",
  score: "scoring",
};

interface AtWorkProps {
  beat: BeatView;
  subject: ReactNode;
  /** Each log that is shown is read every few seconds. */
  showsSteps: boolean;
}

export function AtWork({ beat, subject, showsSteps }: AtWorkProps): ReactNode {
  const heading = (
    <>
      <strong>{beat.employee ?? "Downbeat"}</strong> is {DOING[beat.kind]} {subject}
      <span className="turn-links">
        <Link href={logPath(beat)}>steps</Link>
      </span>
    </>
  );
  return (
    <Turn icon={LoaderCircle} tone="busy" heading={heading} at={beat.startedAt}>
      {showsSteps && <LatestSteps beat={beat} />}
    </Turn>
  );
}

function LatestSteps({ beat }: { beat: BeatView }): ReactNode {
  const { steps } = useSteps(beat);
  const latest = steps.filter(({ heading }) => heading !== "").slice(-LATEST_STEPS);
  return latest.length > 0 && <Steps steps={latest.map(inBrief)} isLive={true} />;
}

function inBrief({ heading, result, ...step }: Step): Step {
  const short = (text: string): string => clip(firstLine(text), LINE_CHARACTERS);
  return {
    ...step,
    heading: short(heading),
    body: "",
    result: result && { ...result, text: short(result.text) },
  };
}
