import * as z from "zod";
import { endOfLog } from "../connector/logs.ts";
import { unless } from "../connector/trouble.ts";
import type { CommitCheck, Forge } from "../kernel/core/forge.ts";
import { type GiteaApi, listOf, read, readAll } from "./api.ts";
import { FAILED_STATUS } from "./events.ts";
import { matchesGlob } from "./glob.ts";

/** Actions ends a job's name with one of these, so it would have another name on the base. */
const EVENTS = [" (push)", " (pull_request)", " (pull_request_target)"];
const CANCELLED = "Has been cancelled";
const JOB_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;
/** What Gitea's runner writes when a step fails. */
const STEP_FAILED = /❌ +Failure - .*/g;

const Branch = z.object({
  commit: z.object({ id: z.string() }),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
});
const Status = z.object({
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
});
type Status = z.infer<typeof Status>;
const Statuses = z.object({ statuses: listOf(Status) }).transform(({ statuses }) => statuses);

const Runs = z.object({ workflow_runs: listOf(z.object({ id: z.number() })) });
const Jobs = z.object({ jobs: listOf(z.object({ id: z.number(), html_url: z.string() })) });

export function checkCalls(
  api: GiteaApi,
): Pick<Forge, "branch" | "isRequiredBy" | "checks" | "pass"> {
  return {
    async branch(name) {
      const branch = await read(
        Branch,
        api.repos.repoGetBranch(...api.repo, encodeURIComponent(name)),
      );
      const required = branch.enable_status_check ? branch.status_check_contexts : [];
      return { tip: branch.commit.id, required };
    },

    isRequiredBy: (pattern, check) =>
      ["", ...EVENTS].some((event) => matchesGlob(pattern, check + event)),

    async checks(commit) {
      const statuses = await readAll(Statuses, (page) =>
        api.repos.repoGetCombinedStatusByRef(...api.repo, commit, page),
      );
      return statuses.map((status) => ({
        name: nameOf(status),
        state: stateOf(status),
        report: async () => (await jobLog(api, commit, status)) ?? status.description,
      }));
    },

    async pass(commit, { name, title }) {
      const status = { context: name, state: "success", description: title };
      await read(Status, api.repos.repoCreateStatus(...api.repo, commit, status));
    },
  };
}

function nameOf({ context }: Status): string {
  const event = EVENTS.find((one) => context.endsWith(one));
  return event === undefined ? context : context.slice(0, -event.length);
}

/** A job that was cancelled is marked as failed, and has found no fault. */
function stateOf({ status, description }: Status): CommitCheck["state"] {
  if (status === "pending") return "pending";
  return FAILED_STATUS.includes(status) && description !== CANCELLED ? "failed" : "passed";
}

/** Gitea lists runs from 1.25 on, and only to a repository's owners. */
async function jobLog(api: GiteaApi, commit: string, status: Status): Promise<string | undefined> {
  const [page] = JOB_PAGE.exec(status.target_url) ?? [];
  if (page === undefined) return undefined;
  const ofCommit = { head_sha: commit, limit: 50 };
  const runs = await read(Runs, api.get("actions/runs", ofCommit)).catch(unless(403, 404));
  for (const run of runs?.workflow_runs ?? []) {
    const listed = Jobs.transform(({ jobs }) => jobs);
    const path = `actions/runs/${run.id}/jobs`;
    const jobs = await readAll(listed, (paging) => api.get(path, paging)).catch(unless(403, 404));
    const job = jobs?.find(({ html_url }) => html_url.endsWith(page));
    const log = job && (await api.stream(`actions/jobs/${job.id}/logs`));
    if (log) return await endOfLog(log, STEP_FAILED);
  }
  return undefined;
}
