import { statusOf, unless } from "../connector/trouble.ts";
import type { RepositoryApi } from "./api.ts";
import type { Client } from "./client.ts";
import { editedByBots } from "./edits.ts";
import type { Place } from "./place.ts";

type PullCalls = Pick<RepositoryApi, "openPull" | "pull" | "editPull" | "review" | "mergeBase">;

export function pullCalls(octokit: Client, place: Place): PullCalls {
  const pull = async (pull_number: number): ReturnType<RepositoryApi["pull"]> => {
    const { data } = await octokit.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", {
      ...place,
      pull_number,
    });
    return {
      number: data.number,
      url: data.html_url,
      body: data.body ?? "",
      state: data.merged ? "merged" : data.state,
      branch: data.head.ref,
      head: data.head.sha,
      base: data.base.ref,
      // Until the merge, this is only a trial commit.
      mergeCommit: (data.merged && data.merge_commit_sha) || undefined,
      hasConflicts: data.mergeable === null ? undefined : !data.mergeable,
    };
  };
  const find = async (branch: string): Promise<number | undefined> => {
    const head = `${place.owner}:${branch}`;
    const { data } = await octokit.request("GET /repos/{owner}/{repo}/pulls", {
      ...place,
      head,
      state: "all",
    });
    return data[0]?.number;
  };
  return {
    pull,

    async openPull(wanted) {
      // An earlier try may have opened one that is closed by now, and GitHub would open a second.
      const earlier = await find(wanted.head);
      if (earlier !== undefined) return await pull(earlier);
      try {
        const { data } = await octokit.request("POST /repos/{owner}/{repo}/pulls", {
          ...place,
          ...wanted,
        });
        return await pull(data.number);
      } catch (error) {
        const existing = statusOf(error) === 422 ? await find(wanted.head) : undefined;
        if (existing === undefined) throw error;
        return await pull(existing);
      }
    },

    async editPull(pull_number, body) {
      await octokit.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", {
        ...place,
        pull_number,
        body,
      });
    },

    async mergeBase(one, other) {
      const found = await octokit
        .request("GET /repos/{owner}/{repo}/compare/{basehead}", {
          ...place,
          basehead: `${one}...${other}`,
          per_page: 1,
        })
        .catch(unless(404));
      return found?.data.merge_base_commit.sha;
    },

    async review(pull_number, review_id) {
      const path = "GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}";
      const review = { ...place, pull_number, review_id };
      const { data } = await octokit.request(path, review);
      const comments = await octokit.paginate(`${path}/comments`, { ...review, per_page: 100 });
      const doubted = await editedByBots(octokit, [data, ...comments]);
      const kept = comments.filter((comment) => !doubted.includes(comment));
      return {
        asksForChanges: data.state === "CHANGES_REQUESTED",
        body: doubted.includes(data) ? "" : (data.body ?? ""),
        remarks: kept.map(({ path, diff_hunk, body }) => ({
          place: describePlace(path, diff_hunk),
          body,
        })),
      };
    },
  };
}

/** A hunk ends at the line that is commented on. Its number goes stale, and its text does not. */
function describePlace(path: string, hunk: string): string {
  return `${path}, at the last of these lines\n\n${hunk.split("\n").slice(-6).join("\n")}`;
}
