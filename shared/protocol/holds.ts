import { groupBy } from "./group-by.ts";
import type { Hold } from "./task.ts";

/** The cap that a hold for money asks to have raised. */
export interface WantedRaise {
  scope: string;
  usd: number;
  beat: boolean;
}

export function wantedRaise({ next }: Hold): WantedRaise | undefined {
  const [, scope, usd, beat] = /^downbeat budget raise (\S+) (\S+)( --beat)?$/.exec(next) ?? [];
  return scope === undefined ? undefined : { scope, usd: Number(usd), beat: beat !== undefined };
}

/** One cap can hold thirty tasks. Each group comes with the hold whose command clears them all. */
export function groupHolds<Held extends { hold?: Hold }>(
  all: Held[],
): { hold: Hold; held: Held[] }[] {
  const usdOf = (hold: Hold): number => wantedRaise(hold)?.usd ?? 0;
  return [...groupBy(all, ({ hold }) => hold && remedyOf(hold)).values()].map((held) => ({
    hold: held.flatMap(({ hold }) => hold ?? []).reduce((a, b) => (usdOf(b) > usdOf(a) ? b : a)),
    held,
  }));
}

/** Tasks at one cap may each suggest another amount. */
function remedyOf(hold: Hold): string {
  const raise = wantedRaise(hold);
  return `${hold.reason} ${raise ? `${raise.scope} ${raise.beat}` : hold.next}`;
}
