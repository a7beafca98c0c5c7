import { MAX_COMMENT_CHARACTERS } from "../connector/door.ts";
import type { PictureLink } from "../kernel/core/tracker.ts";
import type { HookEventOf } from "../ledger/rows/hook.ts";
import { clip } from "../protocol/text.ts";

/** Enough to tell the goal that there were too many, and few enough for a row. */
const MAX_PICTURE_LINKS = 20;

/** A comment on a ticket counts as a reply, with a command or without. */
export function replySignal(
  from: { number: string; sender: string; at: number },
  text: string,
  pictures: PictureLink[],
): HookEventOf<"commented"> {
  return {
    kind: "commented",
    ...from,
    onPull: false,
    isReply: true,
    text: clip(text, MAX_COMMENT_CHARACTERS),
    pictures: pictures.slice(0, MAX_PICTURE_LINKS),
  };
}
