import type { ReactNode } from "react";
import type { BudgetHistory } from "../../../../shared/protocol/budget.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { useWidth } from "../parts/width.ts";

const DAY_MS = 86_400_000;
/** From the top: the running total against the cap, then each day on a scale of its own. */
const Y = { cap: 20, zero: 112, dayTop: 142, dayZero: 178, dates: 194 };

export function SpendChart({ budget }: { budget: BudgetHistory }): ReactNode {
  const [ref, width] = useWidth();
  const { days, capUsd, spentUsd, renewsAt } = budget;
  const first = Date.parse(days[0]?.day ?? "");
  const span = renewsAt ? Math.round((Date.parse(renewsAt) - first) / DAY_MS) : days.length;
  const step = width / span;
  const top = Math.max(capUsd ?? 0, spentUsd) || 1;
  const height = (usd: number): number => Y.zero - (usd / top) * (Y.zero - Y.cap);
  const most = Math.max(...days.map((day) => day.spentUsd));
  const before = (days[0]?.soFarUsd ?? 0) - (days[0]?.spentUsd ?? 0);
  const line = [before, ...days.map(({ soFarUsd }) => soFarUsd)]
    .map((usd, at) => `${at * step},${height(usd)}`)
    .join(" ");
  const today = days.length * step;
  const against = capUsd === null ? "with no cap" : `against a cap of ${formatUsd(capUsd)}`;

  return (
    <div ref={ref} className="chart busy">
      <svg
        width={width}
        height={Y.dates + 4}
        role="img"
        aria-label={`${formatUsd(spentUsd)} since ${dateOf(first)}, ${against}. The dearest day cost ${formatUsd(most)}.`}
      >
        <line className="axis" x2={width} y1={Y.zero} y2={Y.zero} />
        {capUsd !== null && (
          <>
            <line className="cap" x2={width} y1={height(capUsd)} y2={height(capUsd)} />
            <text y={height(capUsd) - 6}>Cap {formatUsd(capUsd)}</text>
          </>
        )}
        <polygon className="area" points={`0,${Y.zero} ${line} ${today},${Y.zero}`} />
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
            >
              <title>{`${dateOf(Date.parse(day))}: ${formatUsd(usd)}`}</title>
            </rect>
          );
        })}
        <line className="axis" x2={width} y1={Y.dayZero} y2={Y.dayZero} />
        <text y={Y.dates}>{dateOf(first)}</text>
        <text x={width} y={Y.dates} textAnchor="end">
          {dateOf(first + (span - 1) * DAY_MS)}, UTC
        </text>
      </svg>
    </div>
  );
}

function dateOf(time: number): string {
  return new Date(time).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}
