import { createParser } from "eventsource-parser";
import type { ProviderTrouble } from "../../shared/ledger/rows/beat.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { NOTHING_READ, type Reading } from "./dialect.ts";
import { type Ending, type Settle, troubleWith, type Upstream } from "./upstream.ts";
import type { Watchdog } from "./watchdog.ts";

/** Passes an event stream on as it comes, and reads its usage on the way. */
export function meterStream(
  upstream: Upstream,
  body: ReadableStream<Uint8Array>,
  watchdog: Watchdog,
  settle: Settle,
): ReadableStream<Uint8Array> {
  const source = body.getReader();
  const decoder = new TextDecoder();
  let reading = NOTHING_READ;
  let last = "";
  let bytes = 0;
  const parser = createParser({
    onEvent({ data }) {
      last = data;
      reading = upstream.dialect.readEvent(data, reading);
    },
  });
  let settled: Promise<void> | undefined;
  const finish = (why: string, clientLeft = upstream.signal.aborted): Promise<void> => {
    watchdog.stop();
    const trouble = troubleWith(upstream, `broke off its reply: ${why}`);
    settled ??= settle(endingOf({ reading, last, bytes }, trouble, clientLeft));
    return settled;
  };

  return new ReadableStream({
    async pull(controller) {
      const chunk = await source.read().catch((error: unknown) => ({ error }));
      if ("error" in chunk || chunk.done) {
        parser.feed("\n\n");
        await finish("error" in chunk ? describeError(chunk.error) : last);
        controller.close();
        return;
      }
      watchdog.heard();
      bytes += chunk.value.length;
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      // A client may make its next call, or end its beat, as soon as it has the last event.
      if (reading.complete) await finish(last);
      controller.enqueue(chunk.value);
    },
    async cancel(reason) {
      await Promise.allSettled([finish("the client stopped waiting", true), source.cancel(reason)]);
    },
  });
}

function endingOf(
  { reading, last, bytes }: { reading: Reading; last: string; bytes: number },
  trouble: ProviderTrouble,
  clientLeft: boolean,
): Ending {
  if (reading.complete) return { kind: "complete", reading, bytes };
  if (reading.started) return { kind: "broken", trouble: clientLeft ? undefined : trouble };
  // An error event in place of the first one is an error status by another road.
  return { kind: /"error"(?!:null)/.test(last) ? "unbilled" : "unanswered", trouble };
}
