import type { CreatePullRequestOption } from "gitea-js";
import * as z from "zod";
import { statusOf, unless } from "../connector/trouble.ts";
import type { Forge, Pull } from "../kernel/core/forge.ts";
import { pullText, withOurPart } from "../markup/pull.ts";
import type { GiteaSettings } from "../protocol/gitea.ts";
import { GITEA } from "./address.ts";
import { type GiteaApi, read } from "./api.ts";
import { checkCalls } from "./checks.ts";
import { inDoubt } from "./edits.ts";
import { MARKDOWN } from "./markdown.ts";
import { mergeBase } from "./merge-base.ts";
import { readReview } from "./reviews.ts";

const PullRequest = z.object({
  number: z.number(),
  html_url: z.string(),
  body: z.string(),
  state: z.enum(["open", "closed"]),
  merged: z.boolean(),
  merge_commit_sha: z.string().nullish(),
  mergeable: z.boolean(),
  draft: z.boolean().optional(),
  merge_base: z.string(),
  // Its `ref` no longer names a branch that has been deleted.
  head: z.object({ label: z.string(), sha: z.string() }),
  base: z.object({ ref: z.string(), sha: z.string() }),
});
type PullRequest = z.infer<typeof PullRequest>;

export function giteaForge(api: GiteaApi, { rounds }: GiteaSettings): Forge {
  const get = (number: number): Promise<PullRequest> =>
    read(PullRequest, api.repos.repoGetPullRequest(...api.repo, number));
  return {
    ...checkCalls(api),
    repairLimit: { rounds, setting: "gitea.rounds" },
    // Forgejo sends no webhook for a status, and the org may get none at all.
    lookEveryMs: 2 * 60_000,
    // After a push Gitea first keeps its old answer, and then says "not mergeable" while it checks.
    conflictLagMs: 30_000,
    queuePlace: async () => ({ isQueued: false }),
    mergeBase: (one, other) => mergeBase(api, one, other),
    pull: async (number) => readPull(await get(number)),
    openPull: async (wanted) => readPull(await openPull(api, wanted)),

    pullText(report) {
      const { issue } = report;
      const closes = issue?.service === GITEA.name ? `#${issue.number}` : undefined;
      return pullText(MARKDOWN, report, closes);
    },

    async showDescription(number, description) {
      const { body } = await get(number);
      const edit = { body: withOurPart(body, description) };
      if (edit.body !== body)
        await read(PullRequest, api.repos.repoEditPullRequest(...api.repo, number, edit));
    },

    async review(number, id) {
      const { remarks, ...review } = await readReview(api, number, id);
      // The review's own text stays as it was given: an edit changes only its copy on the timeline.
      const doubted = await inDoubt(api, { onPull: true }, remarks);
      const kept = remarks.filter((remark) => !doubted.includes(remark));
      return { ...review, remarks: kept.map(({ place, body }) => ({ place, body })) };
    },
  };
}

async function openPull(
  api: GiteaApi,
  wanted: CreatePullRequestOption & { head: string; base: string },
): Promise<PullRequest> {
  const [base, head] = [encodeURIComponent(wanted.base), encodeURIComponent(wanted.head)];
  const find = (): Promise<PullRequest> =>
    read(PullRequest, api.repos.repoGetPullRequestByBaseHead(...api.repo, base, head));
  // An earlier try may have opened one that is closed by now, and Gitea would open a second.
  const earlier = await find().catch(unless(404));
  try {
    return (
      earlier ?? (await read(PullRequest, api.repos.repoCreatePullRequest(...api.repo, wanted)))
    );
  } catch (error) {
    if (statusOf(error) !== 409) throw error;
    return await find();
  }
}

function readPull(pull: PullRequest): Pull {
  const { number, head, base, merged } = pull;
  return {
    number,
    url: pull.html_url,
    state: merged ? "merged" : pull.state,
    branch: head.label,
    head: head.sha,
    base: base.ref,
    mergeCommit: (merged && pull.merge_commit_sha) || undefined,
    // No draft is mergeable. Nor is one whose check broke, though it may have all of its base.
    hasConflicts: !pull.mergeable && !pull.draft && pull.merge_base !== base.sha,
  };
}
