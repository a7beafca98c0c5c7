import type { AuthTestResponse, WebClient } from "@slack/web-api";
import { ServiceError } from "../kernel/core/connector.ts";
import type { ThreadComment, Tracker } from "../kernel/core/tracker.ts";
import type { SlackAccess } from "./client.ts";
import { downloader } from "./files.ts";
import { authorOf, picturesOf, readable, threadOf } from "./message.ts";
import { People } from "./people.ts";
import { postsIn } from "./posts.ts";
import { type Listed, Threads, textOfApp } from "./threads.ts";

/** A thread is a ticket: its first message is the title and the body, and its replies are comments. */
export function slackTracker(api: WebClient, access: SlackAccess, us: AuthTestResponse): Tracker {
  const [people, threads] = [new People(api, us), new Threads(api, us)];

  /** What a person forwards or links to is in attachments, and those are others' words. */
  async function commentOf(message: Listed): Promise<ThreadComment & { isRequest: boolean }> {
    const author = authorOf(message);
    const text = author ? readable(message.text ?? "") : textOfApp(message);
    const request = people.commandIn(text);
    const body = await people.withNames(request ?? text);
    return { author, body, pictures: picturesOf(message), isRequest: request !== undefined };
  }

  return {
    ...postsIn(threads),
    download: downloader(api, access),
    account: (person) => people.account(person),
    commandIn: (text) => people.commandIn(text),

    async spellOut(text) {
      const request = people.commandIn(text);
      return await people.withNames(request === undefined ? text : `/downbeat\n\n${request}`);
    },

    // Anyone can be added to a channel, guests too, and then reads all that was said in it.
    async isPrivate(id) {
      if (id === undefined) return false;
      const { channel } = await api.conversations.info({ channel: threadOf(id).channel });
      return channel?.is_im === true;
    },

    async ticket(id) {
      const thread = threadOf(id);
      const [[first], { channel }] = await Promise.all([
        threads.read(thread, { limit: 1 }),
        api.conversations.info({ channel: thread.channel }),
      ]);
      if (first === undefined) throw new ServiceError("The thread is gone.", { isLasting: true });
      const { body: text, isRequest, ...rest } = await commentOf(first);
      const [title = "", ...body] = text.split("\n");
      return {
        ...rest,
        title,
        body: body.join("\n").trim(),
        url: `${us.url}archives/${thread.channel}/p${thread.ts.replace(".", "")}`,
        isOpen: !channel?.is_archived,
        isAssigned: isRequest,
        places: [thread.channel, channel?.name ?? []].flat(),
      };
    },

    async comments(id) {
      const [, ...replies] = await threads.read(threadOf(id));
      const comments: ThreadComment[] = [];
      for (const reply of replies.filter((one) => threads.markerOf(one) === undefined)) {
        const { isRequest: _, ...comment } = await commentOf(reply);
        comments.push(comment);
      }
      return comments;
    },
  };
}
