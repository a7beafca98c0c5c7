import type { ReactNode } from "react";
import type { BeatView } from "../../../../shared/protocol/task.ts";
import { Badge, type Tone } from "../parts/status.tsx";

const BROKEN = ["rejected", "failed", "faulted", "lost", "blocked", "bounced", "refused"];
/** Nothing was wrong with these. The work moved on without them. */
const STOPPED = ["cancelled", "fenced", "interrupted"];

export function endingOf({ outcome = "" }: BeatView): "broken" | "stopped" | undefined {
  if (BROKEN.includes(outcome)) return "broken";
  return STOPPED.includes(outcome) ? "stopped" : undefined;
}

export function outcomeOf({ outcome = "running" }: BeatView): string {
  return outcome === "fenced" ? "stopped" : outcome;
}

export function OutcomeBadge({ beat }: { beat: BeatView }): ReactNode {
  return <Badge tone={toneOf(beat)}>{outcomeOf(beat)}</Badge>;
}

function toneOf(beat: BeatView): Tone {
  if (beat.outcome === undefined) return "busy";
  if (beat.outcome === "held") return "warn";
  return endingOf(beat) === "broken" ? "bad" : "idle";
}
