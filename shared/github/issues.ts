import { unless } from "../connector/trouble.ts";
import { isOurs } from "../markup/own-comments.ts";
import type { GitHubAccess, RepositoryApi } from "./api.ts";
import type { Client } from "./client.ts";
import { editedByBots } from "./edits.ts";
import { downloader, uploadsIn } from "./pictures.ts";
import type { Place } from "./place.ts";

type IssueCalls = Pick<
  RepositoryApi,
  "canWrite" | "download" | "issue" | "comments" | "addComment" | "editComment"
>;

/** The Markdown, and the HTML beside it. */
const FULL = { mediaType: { format: "full" } };

export function issueCalls(octokit: Client, place: Place, access: GitHubAccess): IssueCalls {
  return {
    download: downloader(access),

    async canWrite(username) {
      const found = await octokit
        .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", {
          ...place,
          username,
        })
        .catch(unless(404));
      // `maintain` is given as `write`, and `triage` as `read`.
      return ["admin", "write"].includes(found?.data.permission ?? "none");
    },

    async issue(issue_number) {
      const { data } = await octokit.request("GET /repos/{owner}/{repo}/issues/{issue_number}", {
        ...place,
        ...FULL,
        issue_number,
      });
      const isInDoubt = (await editedByBots(octokit, [data])).length > 0;
      return {
        title: data.title,
        body: data.body ?? "",
        pictures: uploadsIn(data.body_html, access),
        url: data.html_url,
        isOpen: data.state === "open",
        author: isInDoubt ? undefined : personIn(data.user),
        labels: data.labels.map((label) =>
          typeof label === "string" ? label : (label.name ?? ""),
        ),
      };
    },

    async comments(issue_number) {
      const all = await octokit.paginate(
        "GET /repos/{owner}/{repo}/issues/{issue_number}/comments",
        { ...place, ...FULL, issue_number, per_page: 100 },
      );
      const edited = all.filter(
        (one) => one.updated_at > one.created_at && !isOurs(one.body ?? ""),
      );
      const doubted = await editedByBots(octokit, edited);
      return all.map((comment) => ({
        id: Number(comment.id),
        author: personIn(comment.user),
        body: comment.body ?? "",
        pictures: uploadsIn(comment.body_html, access),
        isInDoubt: doubted.includes(comment),
      }));
    },

    async addComment(issue_number, body) {
      const { data } = await octokit.request(
        "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
        { ...place, issue_number, body },
      );
      return Number(data.id);
    },

    async editComment(comment_id, body) {
      const edited = await octokit
        .request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
          ...place,
          comment_id,
          body,
        })
        .catch(unless(404));
      return edited !== undefined;
    },
  };
}

/** A bot is no person, and a deleted user is null or `ghost`. */
function personIn(user: { login: string; type: string } | null): string | undefined {
  return !user || user.type === "Bot" || user.login === "ghost" ? undefined : user.login;
}
