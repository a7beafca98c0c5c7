import { formatSeconds } from "../../../../shared/protocol/figures.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Scale {
  /** A time's place, from 0 to 1. */
  placeOf(time: number): number;
  timeAt(place: number): number;
  /** The stretches in which nothing ran, and that are drawn shorter than they were. */
  pauses: Span[];
}

const MIN_PAUSE_MS = 30_000;
/** A pause is drawn as this much of the time in which something ran. */
const PAUSE_SHARE = 0.05;

/** Pauses are drawn short, or a night's wait for an approval would squeeze the work to slivers. */
export function scaleOf(spans: Span[]): Scale {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  const first = sorted[0]?.start ?? 0;
  const gaps: Span[] = [];
  let last = first;
  for (const { start, end } of sorted) {
    if (start > last) gaps.push({ start: last, end: start });
    last = Math.max(last, end);
  }
  const drawn = Math.max(1, last - first - sum(gaps.map(lengthOf))) * PAUSE_SHARE;
  const pauses = gaps.filter((gap) => lengthOf(gap) > Math.max(MIN_PAUSE_MS, 2 * drawn));

  const times = [
    first,
    ...pauses.flatMap(({ start, end }) => [start, end]),
    Math.max(last, first + 1),
  ];
  const lengths = times.map((time) => {
    const passed = pauses.filter(({ end }) => end <= time);
    return time - first - sum(passed.map((pause) => lengthOf(pause) - drawn));
  });
  const places = lengths.map((length) => length / Math.max(...lengths));
  return {
    placeOf: (time) => interpolate(time, times, places),
    timeAt: (place) => interpolate(place, places, times),
    pauses,
  };
}

function interpolate(value: number, from: number[], to: number[]): number {
  const passed = from.findLastIndex((one) => one <= value);
  const at = Math.min(Math.max(0, passed), from.length - 2);
  const [[a = 0, b = 0], [c = 0, d = 0]] = [from.slice(at), to.slice(at)];
  return b === a ? c : c + ((value - a) / (b - a)) * (d - c);
}

export function lasted(span: Span): string {
  return formatSeconds(lengthOf(span) / 1000);
}

function lengthOf({ start, end }: Span): number {
  return end - start;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, one) => total + one, 0);
}
