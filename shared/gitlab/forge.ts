import { statusOf, unless } from "../connector/trouble.ts";
import type { Forge, Pull } from "../kernel/core/forge.ts";
import { pullText, withOurPart } from "../markup/pull.ts";
import type { GitLabSettings } from "../protocol/gitlab.ts";
import { LONG_PAGES, read, readAll } from "./client.ts";
import { MARKDOWN, withoutSnippets } from "./markdown.ts";
import { queuePlace } from "./merge-train.ts";
import { checksOf, passInPipeline } from "./pipelines.ts";
import type { Project } from "./project.ts";
import { Branch, Commit, MergeRequest } from "./replies.ts";
import { readReview } from "./reviews.ts";
import { GITLAB } from "./settings.ts";
import { issueOf } from "./threads.ts";
import { notesOf } from "./tracker.ts";

const UNDECIDED = ["unchecked", "checking", "preparing", "cannot_be_merged_recheck"];

export function gitLabForge(project: Project, { rounds }: GitLabSettings): Forge {
  const { id, api } = project;
  const get = (iid: number): Promise<MergeRequest> =>
    read(MergeRequest, api.mergeRequests.show(id, iid));
  return {
    repairLimit: { rounds, setting: "gitlab.rounds" },
    pull: async (iid) => await toPull(project, await get(iid)),
    openPull: async (wanted) => await toPull(project, await open(project, wanted)),
    review: async (iid, note) => readReview(await notesOf(project, String(iid)), note),
    queuePlace: (iid) => queuePlace(project, iid),
    // GitLab can require the whole pipeline, and no job by its name.
    branch: async (name) => ({ tip: await tipOf(project, name), required: [] }),
    mergeBase: (one, other) => mergeBase(project, one, other),
    checks: (commit) => checksOf(project, commit),
    pass: (commit, check) => passInPipeline(project, commit, check),

    pullText(report) {
      const { issue } = report;
      const iid = issue?.service === GITLAB.name ? issueOf(issue.number) : undefined;
      const text = pullText(MARKDOWN, report, iid === undefined ? undefined : `#${iid}`);
      return { ...text, description: withoutSnippets(text.description) };
    },

    async showDescription(iid, ours) {
      const before = (await get(iid)).description ?? "";
      const description = withOurPart(before, ours);
      if (description !== before)
        await read(MergeRequest, api.mergeRequests.edit(id, iid, { description }));
    },
  };
}

/** The latest from this branch of the project itself. A fork may have a branch of the same name. */
export async function mergeRequestFrom(
  { id, api }: Project,
  sourceBranch: string,
): Promise<MergeRequest | undefined> {
  const query = { projectId: id, sourceBranch, ...LONG_PAGES };
  const all = await readAll(MergeRequest, api.mergeRequests.all(query));
  return all.find(({ source_project_id }) => source_project_id === id);
}

async function open(
  project: Project,
  { head, base, title, body }: Parameters<Forge["openPull"]>[0],
): Promise<MergeRequest> {
  // An earlier try may have opened one that is closed by now, and GitLab would open a second.
  const earlier = await mergeRequestFrom(project, head);
  if (earlier !== undefined) return earlier;
  try {
    const { id, api } = project;
    const created = api.mergeRequests.create(id, head, base, title, { description: body });
    return await read(MergeRequest, created);
  } catch (error) {
    const existing = statusOf(error) === 409 ? await mergeRequestFrom(project, head) : undefined;
    if (existing === undefined) throw error;
    return existing;
  }
}

async function toPull(project: Project, request: MergeRequest): Promise<Pull> {
  const { state } = request;
  return {
    number: request.iid,
    url: request.web_url,
    // It is `locked` while it is being merged, which can still fail.
    state: state === "merged" || state === "closed" ? state : "open",
    branch: request.source_branch,
    head: request.sha ?? "",
    base: request.target_branch,
    mergeCommit: state === "merged" ? await mergeCommit(project, request) : undefined,
    hasConflicts: hasConflicts(request),
  };
}

/** A fast-forward makes no commit. If GitLab rebased first, its API does not name the result. */
async function mergeCommit(project: Project, request: MergeRequest): Promise<string> {
  if (request.merge_commit_sha) return request.merge_commit_sha;
  const last = request.squash_commit_sha ?? request.sha;
  const tip = await tipOf(project, request.target_branch);
  return last && (await mergeBase(project, tip, last)) === last ? last : tip;
}

/** `has_conflicts` is false until GitLab has looked, and true for a branch with no commits too. */
function hasConflicts(request: MergeRequest): boolean | undefined {
  const statuses = [request.merge_status ?? "", request.detailed_merge_status ?? ""];
  if (statuses.some((status) => UNDECIDED.includes(status))) return undefined;
  return request.has_conflicts === true && !statuses.includes("commits_status");
}

async function tipOf({ id, api }: Project, branch: string): Promise<string> {
  return (await read(Branch, api.branches.show(id, branch))).commit.id;
}

/** A commit that it does not know is answered with 400. */
async function mergeBase({ id, api }: Project, ...commits: string[]): Promise<string | undefined> {
  const found = read(Commit, api.repositories.mergeBase(id, commits));
  return (await found.catch(unless(400, 404)))?.id;
}
