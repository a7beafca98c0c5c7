import * as z from "zod";
import { type CommentCalls, commentsIn } from "../connector/comments.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import type { ThreadComment, Tracker } from "../kernel/core/tracker.ts";
import { isOurs } from "../markup/own-comments.ts";
import type { GiteaSettings } from "../protocol/gitea.ts";
import { clip } from "../protocol/text.ts";
import { type GiteaApi, listOf, read } from "./api.ts";
import { Comment } from "./comment.ts";
import { inDoubt, outsidersCanEdit } from "./edits.ts";
import { MARKDOWN } from "./markdown.ts";
import { canWrite, hasGuests } from "./people.ts";
import { readRepository } from "./repositories.ts";
import { personIn } from "./user.ts";

const PICTURE_FILE = /\.(png|jpe?g|gif|webp)$/i;

const Post = Comment.extend({
  original_author: z.string(),
  assets: listOf(z.object({ name: z.string(), uuid: z.string() })),
});
const Listed = Post.extend({ pull_request_url: z.string() });
const Issue = Post.extend({
  pull_request: z.object({}).nullish(),
  title: z.string(),
  html_url: z.string(),
  state: z.string(),
  labels: listOf(z.object({ name: z.string() })),
});

export function giteaTracker(api: GiteaApi, { label }: GiteaSettings): Tracker {
  return {
    ...commentsIn(MARKDOWN, commentCalls(api)),
    isPrivate: async () => (await readRepository(api)).private && !(await hasGuests(api)),
    download: ({ url }) => api.attachment(url),

    async ticket(thread) {
      const issue = await read(Issue, api.repos.issueGetIssue(...api.repo, Number(thread)));
      // An edit of its text or its pictures moves only `updated_at`, as the label or the command did.
      const isInDoubt = await outsidersCanEdit(api, { onPull: issue.pull_request != null });
      return {
        ...readPost(api, issue),
        ...(isInDoubt && { author: undefined }),
        title: issue.title,
        url: issue.html_url,
        isOpen: issue.state === "open",
        isAssigned: issue.labels.some(({ name }) => isNamed(name, label)),
      };
    },
  };
}

function commentCalls(api: GiteaApi): CommentCalls {
  return {
    canWrite: (person) => canWrite(api, person),

    async list(thread) {
      // This list has no pages.
      const posts = await read(
        listOf(Listed),
        api.repos.issueGetComments(...api.repo, Number(thread)),
      );
      const onPull = posts.some(({ pull_request_url }) => pull_request_url !== "");
      const others = posts.filter(({ body }) => !isOurs(body));
      const doubted = await inDoubt(api, { onPull }, others);
      return posts.map((post) => ({
        ...readPost(api, post),
        id: String(post.id),
        isInDoubt: doubted.includes(post),
      }));
    },

    async add(thread, body) {
      const added = api.repos.issueCreateComment(...api.repo, Number(thread), { body });
      return String((await read(Post, added)).id);
    },

    async edit(_, id, body) {
      const edited = read(Post, api.repos.issueEditComment(...api.repo, Number(id), { body }));
      return (await edited.catch(unless(404))) !== undefined;
    },
  };
}

function readPost(api: GiteaApi, post: z.infer<typeof Post>): ThreadComment {
  const { user, original_author, body, assets } = post;
  return {
    // What was imported from another site is filed under whoever imported it.
    author: original_author ? `${original_author} (imported)` : personIn(user),
    body,
    pictures: assets
      .filter(({ name }) => PICTURE_FILE.test(name))
      .map(({ name, uuid }) => ({
        name: clip(name, 100),
        url: `${api.url}/attachments/${encodeURIComponent(uuid)}`,
      })),
  };
}
