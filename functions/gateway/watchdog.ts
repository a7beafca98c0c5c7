/**
 * Under the five minutes after which a client gives up, so that the silence is known as the
 * provider's.
 */
const SILENCE_MS = 240_000;
export const SILENT = "it was silent for four minutes";
/** For a provider that has stopped in mid-sentence, where no model stops to think. */
const STALL_MS = 60_000;
/** A Lambda is ended at 15 minutes, and must have settled the call by then. */
const LONGEST_CALL_MS = 840_000;
const AFTER_ERROR_MS = 1000;

export interface Watchdog {
  signal: AbortSignal;
  heard(isMidSentence: boolean): void;
  /** The reply has failed, and gets only a moment to end by itself. */
  hurry(): void;
  stop(): void;
}

/** Aborts a call when the client hangs up, or the provider is silent or too slow. */
export function watchSilence(signal: AbortSignal): Watchdog {
  const stop = new AbortController();
  const after = (ms: number, why: string): NodeJS.Timeout =>
    setTimeout(() => stop.abort(new Error(why)), ms);
  const timers = [after(SILENCE_MS, SILENT), after(LONGEST_CALL_MS, "it took over 14 minutes")];
  let stall: NodeJS.Timeout | undefined;
  signal.addEventListener("abort", () => stop.abort(signal.reason));
  return {
    signal: stop.signal,
    heard(isMidSentence) {
      timers[0]?.refresh();
      clearTimeout(stall);
      if (isMidSentence) stall = after(STALL_MS, "it stalled for a minute in mid-sentence");
    },
    hurry: () => timers.push(after(AFTER_ERROR_MS, "it went on after its error")),
    stop: () => [...timers, stall].forEach(clearTimeout),
  };
}
