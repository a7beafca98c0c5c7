import type { ThreadComment, ThreadId, Tracker } from "../kernel/core/tracker.ts";
import type { Markdown } from "../markup/markdown.ts";
import { isOurs, markerOf } from "../markup/own-comments.ts";
import { readCommand } from "../markup/read-command.ts";
import { describeReply, describeStatus } from "../markup/status.ts";
import { editOrAdd } from "./edit-or-add.ts";

export interface ListedComment extends ThreadComment {
  id: string;
  /** Set if somebody who may not write the code can have changed its words. */
  isInDoubt?: boolean;
}

/** The calls of a service whose comments are Markdown, in which a marker can be hidden. */
export interface CommentCalls {
  canWrite(person: string): Promise<boolean>;
  /** All of them, oldest first. */
  list(thread: ThreadId): Promise<ListedComment[]>;
  add(thread: ThreadId, body: string): Promise<string>;
  /** False if it is gone. */
  edit(thread: ThreadId, id: string, body: string): Promise<boolean>;
}

/** The part of a forge's tracker that is the same at each. */
export function commentsIn(
  markdown: Markdown,
  calls: CommentCalls,
): Pick<Tracker, "account" | "commandIn" | "statusText" | "comments" | "showStatus" | "showReply"> {
  return {
    account: async (person) => ({ canWrite: await calls.canWrite(person) }),
    commandIn: readCommand,
    statusText: (report) =>
      `${markerOf("status", report.goal.id)}\n${markdown.render(describeStatus(report))}`,

    async comments(thread) {
      const others = (await calls.list(thread)).filter(({ body }) => !isOurs(body));
      return others.map(({ isInDoubt, ...one }) =>
        isInDoubt ? { ...one, author: undefined } : one,
      );
    },

    showStatus: (thread, { goal, text, known }) =>
      editOrAdd(known, {
        edit: (id) => calls.edit(thread, id, text),
        find: () => findOurs(calls, thread, markerOf("status", goal)),
        add: () => calls.add(thread, text),
      }),

    async showReply(thread, reply) {
      const marker = markerOf("reply", reply.key);
      if ((await findOurs(calls, thread, marker)) !== undefined) return;
      await calls.add(thread, `${marker}\n${markdown.render(describeReply(reply))}`);
    },
  };
}

/** A stranger can copy a marker, and could then change the comment that we took for ours. */
async function findOurs(
  calls: CommentCalls,
  thread: ThreadId,
  marker: string,
): Promise<string | undefined> {
  for (const { id, author, body } of await calls.list(thread)) {
    if (body.startsWith(marker) && (author === undefined || (await calls.canWrite(author))))
      return id;
  }
  return undefined;
}
