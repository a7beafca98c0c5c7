import { type ReactNode, useState } from "react";
import type { BudgetHistory } from "../../../../shared/protocol/budget.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { useWidth } from "../parts/width.ts";
import { DayPicker } from "./day-picker.tsx";
import { WINDOWS } from "./windows.ts";

const DAY_MS = 86_400_000;
/** From the top: the running total against the cap, then each day on a scale of its own. */
const Y = { cap: 20, zero: 112, dayTop: 142, dayZero: 178, dates: 194 };

/** The days are the whole month's, even where the cap counts only the last of them. */
export function SpendChart({ budget }: { budget: BudgetHistory }): ReactNode {
  const [ref, width] = useWidth();
  const [pickedDay, setPickedDay] = useState<string>();
  const { capUsd, spentUsd, renewsAt } = budget;
  const days = [...budget.earlierDays, ...budget.days];
  const picked = days.find(({ day }) => day === pickedDay) ?? days.at(-1);
  if (picked === undefined) return null;

  const first = Date.parse(days[0]?.day ?? "");
  const span = renewsAt ? Math.round((Date.parse(renewsAt) - first) / DAY_MS) : days.length;
  const step = width / span;
  const most = Math.max(...days.map((day) => day.spentUsd));
  const month = days
    .filter(({ day }) => day.slice(0, 7) === days.at(-1)?.day.slice(0, 7))
    .reduce((sum, day) => sum + day.spentUsd, 0);
  const against = capUsd === null ? "with no cap" : `against a cap of ${formatUsd(capUsd)}`;
  const reading = `${dateOf(picked.day)}: ${formatUsd(picked.spentUsd)}`;

  return (
    <div ref={ref} className="chart busy">
      <svg
        width={width}
        height={Y.dates + 4}
        role="img"
        aria-label={`${formatUsd(spentUsd)} is spent, ${against}. The dearest day cost ${formatUsd(most)}.`}
      >
        <rect
          className="picked"
          x={days.indexOf(picked) * step}
          width={step}
          y={Y.dayZero + 1}
          height="3"
        />
        <RunningTotal budget={budget} step={step} width={width} />
        <text y={Y.dayTop - 8}>Each day{most > 0 && `, up to ${formatUsd(most)}`}</text>
        {days.map(({ day, spentUsd: usd }, at) => {
          const bar = usd > 0 ? Math.max(2, (usd / most) * (Y.dayZero - Y.dayTop)) : 0;
          return (
            <rect
              key={day}
              className="bar"
              x={at * step + 1}
              width={Math.max(0, step - 2)}
              y={Y.dayZero - bar}
              height={bar}
              rx="1.5"
            />
          );
        })}
        <line className="axis" x2={width} y1={Y.dayZero} y2={Y.dayZero} />
        <text y={Y.dates}>{dateOf(first)}</text>
        <text x={width} y={Y.dates} textAnchor="end">
          {dateOf(first + (span - 1) * DAY_MS)}, UTC
        </text>
      </svg>
      <DayPicker
        count={days.length}
        step={step}
        picked={days.indexOf(picked)}
        reading={reading}
        onPick={(at) => setPickedDay(days[at]?.day)}
      />
      <p className="spread">
        <strong>{reading}</strong>
        <span className="muted">{formatUsd(month)} this month</span>
      </p>
    </div>
  );
}

function RunningTotal({
  budget,
  step,
  width,
}: {
  budget: BudgetHistory;
  step: number;
  width: number;
}): ReactNode {
  const { days, earlierDays, capUsd, spentUsd } = budget;
  const top = Math.max(capUsd ?? 0, spentUsd) || 1;
  const height = (usd: number): number => Y.zero - (usd / top) * (Y.zero - Y.cap);
  const start = earlierDays.length * step;
  const today = start + days.length * step;
  const before = (days[0]?.soFarUsd ?? 0) - (days[0]?.spentUsd ?? 0);
  const line = [before, ...days.map(({ soFarUsd }) => soFarUsd)]
    .map((usd, at) => `${start + at * step},${height(usd)}`)
    .join(" ");
  return (
    <>
      <line className="axis" x2={width} y1={Y.zero} y2={Y.zero} />
      {capUsd !== null && (
        <>
          <line className="cap" x2={width} y1={height(capUsd)} y2={height(capUsd)} />
          <text y={height(capUsd) - 6}>
            Cap {formatUsd(capUsd)} {WINDOWS[budget.window]}
          </text>
        </>
      )}
      <polygon className="area" points={`${start},${Y.zero} ${line} ${today},${Y.zero}`} />
      <polyline className="line" points={line} />
      <circle className="dot" cx={today} cy={height(spentUsd)} r="3.5" />
      <text
        className="figure"
        x={today}
        y={height(spentUsd) - 8}
        textAnchor={today < 60 ? "start" : "end"}
      >
        {formatUsd(spentUsd)}
      </text>
    </>
  );
}

function dateOf(time: number | string): string {
  return new Date(time).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}
