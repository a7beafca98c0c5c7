import { endOfLog } from "../connector/logs.ts";
import { unless } from "../connector/trouble.ts";
import type { CommitCheck, Forge } from "../kernel/core/forge.ts";
import { LONG_PAGES, read, readAll } from "./client.ts";
import type { Project } from "./project.ts";
import { Identified, Job, Pipeline, Stream } from "./replies.ts";

const ENDED = ["success", "failed", "canceled", "skipped", "manual"];
/** A job in one of these has a result, or will have. */
const DECIDING = ["pending", "running", "success", "failed"];
/** No change to the code would mend these. */
const NOT_THE_CODE =
  /runner|stuck|scheduler|quota|stale|archived|integrity|blocked|disabled|deployment|permissions|rate_limit/;
/** What follows is the upload of artifacts, and clean-up. */
const END_OF_SCRIPT = /section_end:\d+:step_script/g;
const STREAMED = { asStream: true, showExpanded: false };
const RUNNER_MARKS = /^\d\d[OE][ +]|section_(start|end):\d+:[\w.-]+(\[[^\]\n]*\])?\r?/gm;

/** A project that has CI turned off answers 403. */
async function pipelinesOn(project: Project, sha: string): Promise<Pipeline[]> {
  const query = { sha, orderBy: "id", sort: "desc", ...LONG_PAGES } as const;
  const asked = project.api.pipelines.all(project.id, query);
  const all = (await readAll(Pipeline, asked).catch(unless(403))) ?? [];
  const isLatest = ({ id, ref, source }: Pipeline): boolean =>
    all.find((one) => one.ref === ref && one.source === source)?.id === id;
  return all.filter((one) => isLatest(one) && one.source !== "schedule");
}

/** Its jobs and its commit statuses, without those that have been retried. */
async function statusesIn(project: Project, { id, sha }: Pipeline): Promise<Job[]> {
  const query = { pipelineId: id, ...LONG_PAGES };
  const asked = project.api.commits.allStatuses(project.id, sha, query);
  const all = (await readAll(Job, asked).catch(unless(404))) ?? [];
  // Older releases do not filter.
  return all.filter(({ pipeline_id }) => (pipeline_id ?? id) === id);
}

export async function checksOf(project: Project, commit: string): Promise<CommitCheck[]> {
  const checks: CommitCheck[] = [];
  for (const pipeline of await pipelinesOn(project, commit))
    checks.push(...(await checksIn(project, pipeline, await statusesIn(project, pipeline))));
  // A branch and its merge request may each run the same job.
  return checks.filter(
    (check) =>
      checks.find(({ name, state }) => name === check.name && state === check.state) === check,
  );
}

async function checksIn(
  project: Project,
  pipeline: Pipeline,
  statuses: Job[] = [],
): Promise<CommitCheck[]> {
  const own = await jobsOf(project, pipeline.id);
  const jobs = [...own, ...statuses.filter(({ id }) => !own.some((job) => job.id === id))];
  if (jobs.length === 0 && pipeline.status === "failed")
    return await unstarted(project, pipeline.id);

  const checks: CommitCheck[] = [];
  for (const job of jobs.filter(({ failure_reason }) => !NOT_THE_CODE.test(failure_reason ?? ""))) {
    const state = stateOf(job, pipeline);
    const child = job.downstream_pipeline;
    // Another project's logs may not be for this one's readers.
    if (child?.project_id === project.id && child.status !== "success" && state !== "passed") {
      const inner = await checksIn(project, child);
      checks.push(...inner.map((check) => ({ ...check, name: `${job.name} / ${check.name}` })));
    } else {
      checks.push({ name: job.name, state, report: () => reportOf(project, job) });
    }
  }
  return checks;
}

async function jobsOf({ id, api }: Project, pipelineId: number): Promise<Job[]> {
  const jobs = await readAll(Job, api.jobs.all(id, { pipelineId, ...LONG_PAGES }));
  const triggers = await readAll(Job, api.jobs.allPipelineBridges(id, pipelineId, LONG_PAGES));
  return [...jobs, ...triggers];
}

function stateOf({ status, allow_failure }: Job, pipeline: Pipeline): CommitCheck["state"] {
  if (allow_failure) return "passed";
  if (status === "failed") return "failed";
  // The jobs behind a manual one may wait for ever.
  return ENDED.includes(status) || pipeline.status === "manual" ? "passed" : "pending";
}

/** A pipeline can also fail with no job because the account has not been verified. */
async function unstarted({ id, api }: Project, pipelineId: number): Promise<CommitCheck[]> {
  const { yaml_errors } = await read(Pipeline, api.pipelines.show(id, pipelineId));
  if (!yaml_errors) return [];
  return [{ name: "The pipeline's definition", state: "failed", report: async () => yaml_errors }];
}

async function reportOf({ id, api }: Project, job: Job): Promise<string> {
  if (job.downstream_pipeline) return "The pipeline that it triggered has failed.";
  const asked = api.jobs.showLog(id, job.id, STREAMED);
  const trace = await read(Stream, asked).catch(unless(403, 404));
  const log = trace && (await endOfLog(trace, END_OF_SCRIPT)).replace(RUNNER_MARKS, "").trim();
  const reason = job.failure_reason === "script_failure" ? undefined : job.failure_reason;
  return [log, job.description, reason].filter(Boolean).join("\n\n");
}

/**
 * A status is a job to GitLab. Alone it would make a green pipeline, or turn a skipped or a broken
 * one green, and so satisfy "Pipelines must succeed". So it only joins one that other jobs decide.
 */
export async function passInPipeline(
  project: Project,
  commit: string,
  { name, title: description }: Parameters<Forge["pass"]>[1],
): ReturnType<Forge["pass"]> {
  for (const pipeline of await pipelinesOn(project, commit)) {
    const jobs = await statusesIn(project, pipeline);
    if (!jobs.some(({ status, allow_failure }) => DECIDING.includes(status) && !allow_failure))
      continue;
    const status = { name, description, pipelineId: pipeline.id };
    // Another update of the commit's statuses may be under way.
    const sent = read(
      Identified,
      project.api.commits.editStatus(project.id, commit, "success", status),
    );
    return (await sent.catch(unless(409))) ? undefined : "later";
  }
  return "later";
}
