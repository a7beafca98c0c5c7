import type { Tracker } from "../kernel/core/tracker.ts";
import type { GitHubSettings } from "../protocol/github.ts";
import type { RepositoryApi } from "./api.ts";
import { isOurs, markerOf } from "./own-comments.ts";
import { prose } from "./text/markdown.ts";
import { readCommand } from "./text/read-command.ts";
import { describeStatus } from "./text/status.ts";

export function gitHubTracker(api: RepositoryApi, { label }: GitHubSettings): Tracker {
  return {
    canWrite: api.canWrite,
    isPrivate: api.isPrivate,
    download: api.download,
    commandIn: readCommand,
    statusText: describeStatus,

    async ticket(thread) {
      const { labels, ...issue } = await api.issue(Number(thread));
      return {
        ...issue,
        isAssigned: labels.some((one) => one.toLowerCase() === label.toLowerCase()),
      };
    },

    comments: async (thread) =>
      (await api.comments(Number(thread))).filter(({ body }) => !isOurs(body)),

    async showStatus(thread, { goal, text, known }) {
      if (known !== undefined && (await api.editComment(Number(known), text))) return known;
      const found = await findOurs(api, Number(thread), markerOf("status", goal));
      const isEdited = found !== undefined && (await api.editComment(found, text));
      return String(isEdited ? found : await api.addComment(Number(thread), text));
    },

    async showRefusal(thread, { key, reason }) {
      const marker = markerOf("reply", key);
      if ((await findOurs(api, Number(thread), marker)) !== undefined) return;
      await api.addComment(
        Number(thread),
        `${marker}\nDownbeat did not do that.\n\n${prose(reason, 2000)}`,
      );
    },
  };
}

/** A stranger can copy a marker, and could then change the comment that we took for ours. */
async function findOurs(
  api: RepositoryApi,
  number: number,
  marker: string,
): Promise<number | undefined> {
  for (const { id, author, body } of await api.comments(number)) {
    if (body.startsWith(marker) && (author === undefined || (await api.canWrite(author))))
      return id;
  }
  return undefined;
}
