import { editOrAdd } from "../connector/edit-or-add.ts";
import { unless } from "../connector/trouble.ts";
import type { ThreadId, Tracker } from "../kernel/core/tracker.ts";
import { Markdown } from "../markup/markdown.ts";
import { describeReply, describeStatus } from "../markup/status.ts";
import type { LinearSettings } from "../protocol/linear.ts";
import { addressedIn, type Remark } from "../tickets/addressee.ts";
import { allPages, type LinearClient } from "./client.ts";
import { isOurs, newId, prefixOf } from "./comment-ids.ts";
import { mentionsIn } from "./mentions.ts";
import { ADD_COMMENT, COMMENTS, type Comment, EDIT_COMMENT } from "./operations.ts";
import { uploadsIn } from "./uploads.ts";

const MARKDOWN = new Markdown({
  // A name, an issue's key, and the address of a profile or an issue each become a mention.
  triggers: /@(?=[\p{L}\d_])|\b[A-Z][A-Z\d]{0,9}-(?=\d)|[Ll]inear(?=\.app)/gu,
  hasHtml: false,
});

export function commentsAt(
  client: LinearClient,
  settings: LinearSettings,
): Pick<Tracker, "statusText" | "comments" | "spellOut" | "showStatus" | "showReply"> {
  /** Oldest first. */
  async function list(id: ThreadId): Promise<Comment[]> {
    const all = await allPages(
      async (after) => (await client.run(COMMENTS, { id, after })).issue.comments,
    );
    return all.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  // Anyone can choose such an id, and could then change the comment that we took for ours.
  const find = async (thread: ThreadId, prefix: string): Promise<string | undefined> =>
    (await list(thread)).find(({ id, user }) => id.startsWith(prefix) && user?.isMe)?.id;

  /** False if it is gone. */
  const edit = async (id: string, body: string): Promise<boolean> =>
    (await client.run(EDIT_COMMENT, { id, input: { body } }).catch(unless(404))) !== undefined;

  async function add(issueId: ThreadId, prefix: string, body: string): Promise<string> {
    const id = newId(prefix);
    await client.run(ADD_COMMENT, { input: { id, issueId, body, doNotSubscribeToIssue: true } });
    return id;
  }

  return {
    statusText: (report) => MARKDOWN.render(describeStatus(report)),

    comments: async (thread) =>
      (await list(thread))
        .filter(({ id }) => !isOurs(id))
        .map((comment) => ({
          author: personBehind(comment),
          body: comment.body,
          pictures: uploadsIn(comment.body, settings),
        })),

    spellOut: addressedIn({
      list: async (thread) => (await list(thread)).map(remarkOf),
      mentionsIn: ({ body }) => mentionsIn(client, settings, body),
    }),

    async showStatus(thread, { goal, text, known }) {
      const prefix = prefixOf("status", goal);
      return await editOrAdd(known, {
        edit: (id) => edit(id, text),
        find: () => find(thread, prefix),
        add: () => add(thread, prefix, text),
      });
    },

    async showReply(thread, reply) {
      const prefix = prefixOf("reply", reply.key);
      if ((await find(thread, prefix)) === undefined)
        await add(thread, prefix, MARKDOWN.render(describeReply(reply)));
    },
  };
}

function remarkOf(comment: Comment): Remark {
  const { id, parentId, body } = comment;
  return {
    id,
    parent: parentId ?? undefined,
    author: personBehind(comment),
    body,
    isOurs: isOurs(id),
  };
}

/** An integration writes in a member's name what may be anyone's words. */
export function personBehind({
  user,
  botActor,
  externalUser,
}: Pick<Comment, "user" | "botActor" | "externalUser">): string | undefined {
  return user === null || user.app || botActor || externalUser ? undefined : user.id;
}
