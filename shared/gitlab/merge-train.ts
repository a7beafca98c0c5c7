import { unless } from "../connector/trouble.ts";
import type { QueuePlace } from "../kernel/core/forge.ts";
import { FIRST_PAGE, read, readAll } from "./client.ts";
import type { Project } from "./project.ts";
import { Car, Commit, MergeRequest, Pipeline, Version } from "./replies.ts";

const ON_TRAIN = ["idle", "stale", "fresh", "merging"];
const ON_A_MERGE = /^refs\/merge-requests\/\d+\/(merge|train)$/;

/** Merged-results pipelines and merge trains test a commit that is on no branch. */
export async function queuePlace(project: Project, iid: number): Promise<QueuePlace> {
  const { id, api } = project;
  // The free tier has no trains.
  const car = await read(Car, api.mergeTrains.showStatus(id, iid)).catch(unless(403, 404));
  const isQueued = ON_TRAIN.includes(car?.status ?? "");
  const pipelines = api.mergeRequests.allPipelines(id, iid, FIRST_PAGE);
  const [last] = (await readAll(Pipeline, pipelines).catch(unless(403))) ?? [];
  const isRejected =
    last?.status === "failed" && ON_A_MERGE.test(last.ref) && (await isCurrent(project, iid, last));
  return { isQueued, rejected: isRejected ? last.sha : undefined };
}

/** Whether it tested the merge request as that is now. A train may rebase, which leaves only the time. */
async function isCurrent({ id, api }: Project, iid: number, pipeline: Pipeline): Promise<boolean> {
  const { ref, sha, created_at = 0 } = pipeline;
  if (ref.endsWith("/train")) {
    const [latest] = await readAll(Version, api.mergeRequests.allDiffVersions(id, iid, FIRST_PAGE));
    return created_at > (latest?.created_at ?? 0);
  }
  const { sha: head } = await read(MergeRequest, api.mergeRequests.show(id, iid));
  const merge = await read(Commit, api.commits.show(id, sha)).catch(unless(404));
  return merge?.parent_ids.includes(head ?? "") ?? false;
}
