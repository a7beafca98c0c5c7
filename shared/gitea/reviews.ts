import * as z from "zod";
import { type GiteaApi, listOf, read, readAll } from "./api.ts";
import { Comment } from "./comment.ts";
import { User } from "./user.ts";

const Review = z.object({
  id: z.number(),
  user: User,
  state: z.string(),
  body: z.string(),
  dismissed: z.boolean(),
});
type Review = z.infer<typeof Review>;

const Remark = Comment.extend({ path: z.string(), diff_hunk: z.string() });

export async function readReview(
  api: GiteaApi,
  number: number,
  id: number,
): Promise<{ asksForChanges: boolean; body: string; remarks: (Comment & { place: string })[] }> {
  const pull = [...api.repo, number] as const;
  const review = await read(Review, api.repos.repoGetPullReview(...pull, id));
  const remarks = await read(listOf(Remark), api.repos.repoGetPullReviewComments(...pull, id));
  // A reviewer's next verdict dismisses the one before, which more requests do not take back.
  const verdicts = review.dismissed
    ? await readAll(listOf(Review), (page) => api.repos.repoListPullReviews(...pull, page))
    : [review];
  const stands = (one: Review): boolean =>
    one.id >= id && one.user?.id === review.user?.id && wantsChanges(one) && !one.dismissed;
  return {
    asksForChanges: wantsChanges(review) && verdicts.some(stands),
    body: review.body,
    // Anyone's reply to a remark is filed under the remark's review.
    remarks: remarks
      .filter(({ user }) => user?.id === review.user?.id)
      .sort((a, b) => a.id - b.id)
      .map((remark) => ({ ...remark, place: describePlace(remark.path, remark.diff_hunk) })),
  };
}

function wantsChanges({ state }: Review): boolean {
  return state === "REQUEST_CHANGES";
}

/** Gitea cuts the hunk to a few lines, which end at the one that is commented on. */
function describePlace(path: string, hunk: string): string {
  return `${path}, at the last of these lines\n\n${hunk}`;
}
