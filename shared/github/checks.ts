import { endOfLog } from "../connector/logs.ts";
import { unless } from "../connector/trouble.ts";
import type { CommitCheck } from "../kernel/core/forge.ts";
import { FAILED_CHECK } from "../protocol/github.ts";
import type { RepositoryApi } from "./api.ts";
import type { Client } from "./client.ts";
import type { Place } from "./place.ts";
import { rulesOf } from "./rules.ts";

/** Commit statuses can still be read, so this is no failure of the whole call. */
const HIDDEN_RUNS: CommitCheck = {
  name: "Check runs",
  state: "hidden",
  report: async () =>
    "GitHub does not let Downbeat read this repository's check runs (403), so it cannot repair " +
    "one that fails. Use an App with the `checks` permission, or a classic token.",
};

export function checkCalls(
  octokit: Client,
  place: Place,
  isApp: boolean,
): Pick<RepositoryApi, "branch" | "checks" | "pass" | "whyChecksAreHidden"> {
  return {
    async branch(branch) {
      const at = { ...place, branch };
      const { data } = await octokit.request("GET /repos/{owner}/{repo}/branches/{branch}", at);
      const byRule = (await rulesOf(octokit, place, branch)).flatMap((rule) =>
        rule.type === "required_status_checks"
          ? (rule.parameters?.required_status_checks ?? [])
          : [],
      );
      const byProtection = data.protection?.required_status_checks?.contexts ?? [];
      return {
        tip: data.commit.sha,
        required: [...byProtection, ...byRule.map(({ context }) => context)],
      };
    },

    async checks(ref) {
      return [...(await checkRuns(octokit, place, ref)), ...(await statuses(octokit, place, ref))];
    },

    async whyChecksAreHidden() {
      const { data } = await octokit.request("GET /repos/{owner}/{repo}", place);
      // An empty repository has no commit to ask about.
      const runs = await checkRuns(octokit, place, data.default_branch).catch(
        unless(404, 409, 422),
      );
      return runs?.includes(HIDDEN_RUNS) ? await HIDDEN_RUNS.report() : undefined;
    },

    async pass(commit, { name, title, summary }) {
      if (isApp) {
        const run = { name, head_sha: commit, status: "completed", conclusion: "success" } as const;
        await octokit.request("POST /repos/{owner}/{repo}/check-runs", {
          ...place,
          ...run,
          output: { title, summary },
        });
      } else {
        const status = {
          sha: commit,
          state: "success",
          context: name,
          description: title,
        } as const;
        await octokit.request("POST /repos/{owner}/{repo}/statuses/{sha}", { ...place, ...status });
      }
    },
  };
}

async function checkRuns(octokit: Client, place: Place, ref: string): Promise<CommitCheck[]> {
  // A fine-grained token cannot be given the right to read them in a private repository.
  const runs = await octokit
    .paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
      ...place,
      ref,
      filter: "latest",
      per_page: 100,
    })
    .catch(unless(403));
  if (runs === undefined) return [HIDDEN_RUNS];
  return runs.map(({ id, name, conclusion, app, output }) => ({
    name,
    state: stateOf(conclusion),
    async report() {
      const log =
        app?.slug === "github-actions" ? await jobLog(octokit, place, Number(id)) : undefined;
      return log ?? [output.title, output.summary, output.text].filter(Boolean).join("\n\n");
    },
  }));
}

async function statuses(octokit: Client, place: Place, ref: string): Promise<CommitCheck[]> {
  const all = await octokit.paginate("GET /repos/{owner}/{repo}/commits/{ref}/statuses", {
    ...place,
    ref,
    per_page: 100,
  });
  // Newest first, with all that each context ever said.
  const latest = all.filter(
    ({ context }, at) => all.findIndex((one) => one.context === context) === at,
  );
  return latest.map(({ context, state, description }) => ({
    name: context,
    state: stateOf(state),
    report: async () => description ?? "",
  }));
}

function stateOf(result: string | null): CommitCheck["state"] {
  if (result === null || result === "pending") return "pending";
  return FAILED_CHECK.includes(result) ? "failed" : "passed";
}

async function jobLog(octokit: Client, place: Place, job_id: number): Promise<string | undefined> {
  const reply = await octokit
    .request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", {
      ...place,
      job_id,
      request: { parseSuccessResponseBody: false },
    })
    .catch(unless(403, 404, 410));
  if (!(reply?.data instanceof ReadableStream)) return undefined;
  return await endOfLog(reply.data, /##\[error\].*/g);
}
