import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import type { BeatView } from "../../../../shared/protocol/task.ts";
import { logPath } from "../data/paths.ts";
import { dateTime } from "../task/moment.tsx";
import { OutcomeBadge } from "./outcome.tsx";
import { lasted, type Span } from "./scale.ts";

interface BeatListProps {
  bars: (Span & { beat: BeatView })[];
  pauses: Span[];
  labelOf(task: string): string;
}

/** All that the timeline draws, as text. */
export function BeatList({ bars, pauses, labelOf }: BeatListProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const rows = [...bars, ...pauses.map((pause) => ({ ...pause, beat: undefined }))];
  return (
    <details className="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        List the beats
      </summary>
      {isOpen && (
        <ol className="beats" aria-label="Beats">
          {rows
            .toSorted((a, b) => a.start - b.start)
            .map(({ beat, ...span }) => (
              <li key={beat?.id ?? span.start}>
                {beat && (
                  <p className="spread">
                    <Link href={logPath(beat)}>
                      {labelOf(beat.task)}: {beat.kind}
                      {beat.employee && ` by ${beat.employee}`}
                    </Link>
                    <OutcomeBadge beat={beat} />
                  </p>
                )}
                <p className="meta">
                  <span>{dateTime(span.start)}</span>
                  <span>{beat ? lasted(span) : `Nothing ran for ${lasted(span)}`}</span>
                  {beat && <span>{formatUsd(beat.spentUsd)}</span>}
                </p>
              </li>
            ))}
        </ol>
      )}
    </details>
  );
}
