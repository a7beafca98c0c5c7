import { createParser } from "eventsource-parser";
import * as z from "zod";
import { describeError } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { NOTHING_READ } from "./dialect.ts";
import { readDenial, tellsOfLimit } from "./limits.ts";
import { tellsOfTimeout, troubleWith, type Upstream, withoutKey } from "./upstream.ts";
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

/** Whole events, and then any comments, which keep a connection alive. */
const WHOLE_EVENTS = /^(?:[\s\S]*(?:\n\r?\n|\r\r))?(?::.*\r?\n)*/;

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
  let unsent = "";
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
    if (trouble && readDenial(200, error ?? "") === "access") trouble.needsPerson = true;
    settled ??= upstream.settle({ kind: "billed", state: { ...state, failed }, trouble });
    return settled;
  };

  /** Gives whether the stream has ended. */
  const read = async (): Promise<boolean> => {
    const chunk = await source.read().catch((cause: unknown) => ({ cause }));
    if ("cause" in chunk || chunk.done) {
      parser.feed("\n\n");
      if (state.mayEnd && !("cause" in chunk)) state = { ...state, complete: true };
      await finish("cause" in chunk ? describeError(chunk.cause) : last);
      return true;
    }
    const wasSilent = state.streamedBytes === 0;
    const text = decoder.decode(chunk.value, { stream: true });
    unsent += text;
    parser.feed(text);
    if (settled === undefined) watchdog.heard(isMidSentence && upstream.streamsSteadily);
    if (wasSilent && state.streamedBytes > 0) await Promise.allSettled([upstream.onWriting()]);
    if (state.complete) await finish(last);
    return false;
  };

  /** What the model writes is left as it is, since a local server's key can be a common word. */
  const take = (hasEnded: boolean): string => {
    const text = hasEnded ? unsent : (WHOLE_EVENTS.exec(unsent)?.[0] ?? "");
    unsent = unsent.slice(text.length);
    return state.started && error === undefined ? text : withoutKey(upstream, text);
  };

  // A client may make its next call, or end its beat, as soon as it has the last event or an error.
  // So those events are held until the call is settled, and usage may yet follow an error.
  return new ReadableStream({
    async pull(controller) {
      let [text, hasEnded] = ["", false];
      while (!hasEnded && (text === "" || (error !== undefined && settled === undefined))) {
        hasEnded = await read();
        text += take(hasEnded);
      }
      if (text !== "") controller.enqueue(Buffer.from(text));
      if (hasEnded) controller.close();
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
