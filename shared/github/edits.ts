import * as z from "zod";
import { unless } from "../connector/trouble.ts";
import { ServiceError } from "../kernel/core/connector.ts";
import { clip } from "../protocol/text.ts";
import type { Client } from "./client.ts";

/** REST does not say who edited. `Comment` is an issue, a review, or a comment on either. */
const QUERY = `query ($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Comment { edits: userContentEdits(last: 100) { nodes { by: editor { __typename } } } }
    ... on Issue {
      renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
        nodes { ... on RenamedTitleEvent { by: actor { __typename } } }
      }
    }
  }
}`;
const MAX_IDS = 100;

type Changes = { nodes: ({ by: { __typename: string } | null } | null)[] | null } | null;

interface Answer {
  nodes: ({ edits?: Changes; renames?: Changes } | null)[];
}

/** GraphQL refuses with status 200. */
const Refused = z.object({
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })),
});
const LASTING = ["FORBIDDEN", "INSUFFICIENT_SCOPES"];

/**
 * The texts that a bot has edited, or of which GitHub will not say. A person needs write permission to
 * edit another's words, but an App or a workflow needs only that for issues.
 */
export async function editedByBots<Text extends { node_id: string }>(
  octokit: Client,
  texts: Text[],
): Promise<Text[]> {
  const found: Text[] = [];
  for (let start = 0; start < texts.length; start += MAX_IDS) {
    found.push(...(await editedAmong(octokit, texts.slice(start, start + MAX_IDS))));
  }
  return found;
}

async function editedAmong<Text extends { node_id: string }>(
  octokit: Client,
  texts: Text[],
): Promise<Text[]> {
  try {
    const ids = texts.map(({ node_id }) => node_id);
    // An address that serves only REST has no history to give.
    const answer = await octokit.graphql<Answer>(QUERY, { ids }).catch(unless(404));
    return texts.filter((_, at) => hasBot(answer?.nodes[at]));
  } catch (error) {
    const [refusal] = Refused.safeParse(error).data?.errors ?? [];
    if (refusal === undefined) throw error;
    if (LASTING.includes(refusal.type ?? "")) return texts;
    throw new ServiceError(`GitHub did not say who edited a text: ${clip(refusal.message, 500)}`);
  }
}

function hasBot(node: Answer["nodes"][number] | undefined): boolean {
  const changes = [node?.edits, node?.renames].flatMap((one) => one?.nodes ?? []);
  return changes.some((change) => change?.by?.__typename === "Bot");
}
