import type { CSSProperties, ReactNode } from "react";
import { Link } from "wouter";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { BeatKind, type BeatView, type TaskView } from "../../../../shared/protocol/task.ts";
import { plural } from "../../../../shared/protocol/text.ts";
import { logPath } from "../data/paths.ts";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { clockTime, useNow } from "../parts/time.tsx";
import { useBeats, useLabels } from "../task/history.ts";
import { dayOf } from "../task/moment.tsx";
import { BeatList } from "./beat-list.tsx";
import { endingOf, outcomeOf } from "./outcome.tsx";
import { lasted, type Scale, type Span, scaleOf } from "./scale.ts";

const TICKS = [0, 0.5, 1];

export function Timeline({ task }: { task: TaskView }): ReactNode {
  const reading = useBeats(task);
  const labelOf = useLabels(task);
  return (
    <Card title="Timeline" aside={reading.data && plural(reading.data.length, "beat")}>
      <Loaded reading={reading}>
        {(beats) =>
          beats.length > 0 ? (
            <Lanes beats={beats} labelOf={labelOf} />
          ) : (
            <p className="muted">No beat has begun yet.</p>
          )
        }
      </Loaded>
    </Card>
  );
}

interface LanesProps {
  beats: BeatView[];
  labelOf(task: string): string;
}

function Lanes({ beats, labelOf }: LanesProps): ReactNode {
  const now = useNow(beats.some(({ endedAt }) => endedAt === undefined) ? 1000 : 60_000);
  const bars = beats.map((beat) => {
    const start = Date.parse(beat.startedAt);
    return { beat, start, end: Math.max(start, beat.endedAt ? Date.parse(beat.endedAt) : now) };
  });
  const scale = scaleOf(bars);
  const days = TICKS.map((tick) => dayOf(scale.timeAt(tick)));
  const endings = beats.map(endingOf);
  return (
    <div className="timeline">
      <ul className="lanes">
        {[...Map.groupBy(bars, ({ beat }) => beat.task)].map(([task, own]) => (
          <li key={task}>
            <span>{labelOf(task)}</span>
            <div className="lane">
              {scale.pauses.map((pause) => (
                <span key={pause.start} className="pause" style={place(pause, scale)} />
              ))}
              {own.map((bar) => (
                <Bar key={bar.beat.id} {...bar} scale={scale} />
              ))}
            </div>
          </li>
        ))}
      </ul>
      <p className="ticks" aria-hidden="true">
        {TICKS.map((tick, at) => (
          <span key={tick}>
            {clockTime(scale.timeAt(tick))}
            <br />
            {days[at] !== days[at - 1] && days[at]}
          </span>
        ))}
      </p>
      <p className="legend">
        {BeatKind.options
          .filter((kind) => beats.some((beat) => beat.kind === kind))
          .map((kind) => (
            <span key={kind} className={`kind-${kind}`}>
              {kind}
            </span>
          ))}
        {endings.includes("broken") && <span className="bad">rejected or failed</span>}
        {endings.includes("stopped") && <span className="stopped">cancelled or stopped</span>}
        {scale.pauses.length > 0 && <span className="paused">idle, drawn short</span>}
      </p>
      <BeatList bars={bars} pauses={scale.pauses} labelOf={labelOf} />
    </div>
  );
}

interface BarProps extends Span {
  beat: BeatView;
  scale: Scale;
}

function Bar({ beat, scale, ...span }: BarProps): ReactNode {
  const { kind, employee, spentUsd } = beat;
  const label = `${kind}${employee ? ` by ${employee}` : ""}: ${outcomeOf(beat)}, ${lasted(span)}, ${formatUsd(spentUsd)}`;
  const ending = endingOf(beat);
  const look = ending === "broken" ? "bad" : (ending ?? `kind-${kind}`);
  return (
    <Link
      href={logPath(beat)}
      className={`bar ${look} ${beat.endedAt ? "" : "running"}`}
      style={place(span, scale)}
      title={label}
      aria-label={label}
    />
  );
}

function place({ start, end }: Span, { placeOf }: Scale): CSSProperties {
  return { left: `${placeOf(start) * 100}%`, width: `${(placeOf(end) - placeOf(start)) * 100}%` };
}
