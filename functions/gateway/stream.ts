import { createParser } from "eventsource-parser";
import * as z from "zod";
import { describeError } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { NOTHING_READ } from "./dialect.ts";
import { tellsOfLimit } from "./limits.ts";
import { tellsOfTimeout, troubleWith, type Upstream } from "./upstream.ts";
import type { Watchdog } from "./watchdog.ts";

/** The forms that an error takes in the protocols. */
const ErrorEvent = z.union([
  z.object({ error: z.union([z.string().min(1), z.looseObject({})]) }),
  z.looseObject({ type: z.literal("error") }),
  z.object({
    type: z.literal("response.failed"),
    response: z.object({ error: z.unknown().optional() }),
  }),
]);

/** Passes an event stream on as it comes, and reads its usage on the way. */
export function meterStream(
  upstream: Upstream,
  body: ReadableStream<Uint8Array>,
  watchdog: Watchdog,
): ReadableStream<Uint8Array> {
  const source = body.getReader();
  const decoder = new TextDecoder();
  let state = NOTHING_READ;
  let last = "";
  let isMidSentence = false;
  let error: string | undefined;
  const parser = createParser({
    onEvent({ data }) {
      last = data;
      const before = state;
      state = upstream.dialect.readEvent(data, state);
      isMidSentence = state.streamedBytes > before.streamedBytes;
      if (error !== undefined) return;
      error = errorIn(data);
      if (error !== undefined) watchdog.hurry();
    },
  });
  let settled: Promise<void> | undefined;
  const finish = (why: string, clientLeft = upstream.signal.aborted): Promise<void> => {
    watchdog.stop();
    const failed = error !== undefined && !tellsOfTimeout(error);
    const isWell = error === undefined && (state.complete || (state.started && clientLeft));
    const trouble = isWell
      ? undefined
      : troubleWith(upstream, `broke off its reply: ${error ?? why}`);
    // After output, which is paid for, trying again without end could use up a cap.
    if (trouble && failed && state.streamedBytes === 0 && tellsOfLimit(error ?? ""))
      trouble.limited = true;
    settled ??= upstream.settle({ kind: "billed", state: { ...state, failed }, trouble });
    return settled;
  };

  /** Undefined at the end. */
  const read = async (): Promise<Uint8Array | undefined> => {
    const chunk = await source.read().catch((cause: unknown) => ({ cause }));
    if ("cause" in chunk || chunk.done) {
      parser.feed("\n\n");
      if (state.mayEnd && !("cause" in chunk)) state = { ...state, complete: true };
      await finish("cause" in chunk ? describeError(chunk.cause) : last);
      return undefined;
    }
    const wasSilent = state.streamedBytes === 0;
    parser.feed(decoder.decode(chunk.value, { stream: true }));
    if (settled === undefined) watchdog.heard(isMidSentence && upstream.streamsSteadily);
    if (wasSilent && state.streamedBytes > 0) await Promise.allSettled([upstream.onWriting()]);
    if (state.complete) await finish(last);
    return chunk.value;
  };

  // A client may make its next call, or end its beat, as soon as it has the last event or an error.
  // So those events are held until the call is settled, and usage may yet follow an error.
  return new ReadableStream({
    async pull(controller) {
      const chunks = [await read()];
      while (error !== undefined && settled === undefined) chunks.push(await read());
      for (const chunk of chunks) {
        if (chunk === undefined) controller.close();
        else controller.enqueue(chunk);
      }
    },
    async cancel(reason) {
      await Promise.allSettled([finish("the client stopped waiting", true), source.cancel(reason)]);
    },
  });
}

function errorIn(data: string): string | undefined {
  // Most events are spared a second parse.
  if (!/"(error|response\.failed)"/.test(data)) return undefined;
  const event = ErrorEvent.safeParse(parseJson(data)).data;
  return event && JSON.stringify(event);
}
