import type { GiteaApi } from "./api.ts";
import type { Comment } from "./comment.ts";
import { outsideEditors } from "./people.ts";

// Whoever may write issues, or pull requests, can edit everyone's. The API does not say who did.

interface Thread {
  onPull: boolean;
}

export async function outsidersCanEdit(api: GiteaApi, thread: Thread): Promise<boolean> {
  return (await outsideEditors(api, thread)).length > 0;
}

/** How long after others could first see it a comment last changed. A remark is first seen with its review. */
export function changedAfterMs(comment: Comment, review = comment): number {
  const shownAt = Math.max(Date.parse(comment.created_at), Date.parse(review.created_at));
  return Date.parse(comment.updated_at) - shownAt;
}

/** The comments whose words may be those of somebody who cannot write the code. */
export async function inDoubt<One extends Comment>(
  api: GiteaApi,
  thread: Thread,
  comments: One[],
): Promise<One[]> {
  const edited = comments.filter((comment) => changedAfterMs(comment) > 0);
  return edited.length > 0 && (await outsidersCanEdit(api, thread)) ? edited : [];
}
