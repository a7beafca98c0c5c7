import type { KeyboardEvent, PointerEvent, ReactNode } from "react";

interface DayPickerProps {
  count: number;
  /** A day's width, in pixels. */
  step: number;
  picked: number;
  /** The picked day's date and amount. */
  reading: string;
  onPick(at: number): void;
}

/** Lies over the chart, so that a finger, a mouse or the arrow keys can pick one of its days. */
export function DayPicker({ count, step, picked, reading, onPick }: DayPickerProps): ReactNode {
  const pick = (at: number): void => onPick(Math.max(0, Math.min(count - 1, at)));
  function point({ clientX, currentTarget }: PointerEvent): void {
    pick(Math.floor((clientX - currentTarget.getBoundingClientRect().left) / step));
  }
  function press(event: KeyboardEvent): void {
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      Home: -count,
      End: count,
    };
    const move = moves[event.key];
    if (move === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick(picked + move);
  }
  return (
    <div
      className="day-picker"
      role="slider"
      tabIndex={0}
      aria-label="A day's spend"
      aria-valuemin={0}
      aria-valuemax={count - 1}
      aria-valuenow={picked}
      aria-valuetext={reading}
      onPointerDown={point}
      onPointerMove={point}
      onKeyDown={press}
    />
  );
}
