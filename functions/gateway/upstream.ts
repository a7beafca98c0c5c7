import type { ProviderTrouble } from "../../shared/ledger/rows/beat.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { Dialect, ReplyState } from "./dialect.ts";

const MAX_DETAIL_CHARACTERS = 400;

export interface Upstream {
  dialect: Dialect;
  url: string;
  fetch: typeof fetch;
  key: string | undefined;
  explain?(error: string): string | undefined;
  /** A silence in mid-sentence is a stall. */
  streamsSteadily: boolean;
  /** It takes few calls at once, and has the rest wait without a word. */
  queues: boolean;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
  now(): number;
  /** Aborted when the client hangs up. */
  signal: AbortSignal;
  /** Called when a stream shows the model's first output, and so that no limit is in its way. */
  onWriting(): Promise<void>;
  /** Called once for each call, and awaited before the client sees the reply's end. */
  settle(ending: Ending): Promise<void>;
}

export type Ending =
  /** With `forMs`, the provider has asked to be left alone for that long. */
  | { kind: "unbilled"; trouble: ProviderTrouble; forMs?: number }
  /** The provider may have done the work. `state` is all that it has said of the usage. */
  | { kind: "billed"; state: ReplyState; trouble?: ProviderTrouble };

/** After a time-out the model may still be at work, so the call may be billed. */
export function tellsOfTimeout(error: string): boolean {
  return /timed?[ _-]?out|deadline[ _]exceeded|"(code|status)": ?"?(408|504|524)\b/i.test(error);
}

export function troubleWith(upstream: Upstream, what: string): ProviderTrouble {
  const detail = `The model provider at ${new URL(upstream.url).origin} ${withoutKey(upstream, what)}`;
  return { detail: clip(detail.replace(/\s+/g, " "), MAX_DETAIL_CHARACTERS), needsPerson: false };
}

/** Some servers repeat a key that they reject. */
export function withoutKey({ key }: Upstream, text: string): string {
  return key === undefined ? text : text.replaceAll(key, "[key]");
}
