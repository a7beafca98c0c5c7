import * as z from "zod";
import { ServiceError } from "../kernel/core/connector.ts";
import type { QueuePlace } from "../kernel/core/forge.ts";
import { clip } from "../protocol/text.ts";
import type { Client } from "./client.ts";
import type { Place } from "./place.ts";

/** REST says nothing of the queue. A removal counts only until the next push or the next try. */
const QUERY = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      isInMergeQueue
      timelineItems(last: 1, itemTypes: [
        ADDED_TO_MERGE_QUEUE_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT,
        PULL_REQUEST_COMMIT, HEAD_REF_FORCE_PUSHED_EVENT
      ]) {
        nodes { ... on RemovedFromMergeQueueEvent { reason beforeCommit { oid } } }
      }
    }
  }
}`;

interface Removal {
  reason?: string | null;
  beforeCommit?: { oid: string } | null;
}

interface Answer {
  repository: {
    pullRequest: { isInMergeQueue: boolean; timelineItems: { nodes: (Removal | null)[] } };
  };
}

/** GraphQL refuses with status 200. */
const Refused = z.object({
  errors: z.array(
    z.object({
      message: z.string(),
      extensions: z.object({ code: z.string() }).partial().optional(),
    }),
  ),
});

export async function readQueuePlace(
  octokit: Client,
  place: Place,
  number: number,
): Promise<QueuePlace> {
  try {
    const { repository } = await octokit.graphql<Answer>(QUERY, { ...place, number });
    const { isInMergeQueue: isQueued, timelineItems } = repository.pullRequest;
    const { reason, beforeCommit } = timelineItems.nodes[0] ?? {};
    // A person's removal cancels the queue's jobs, which a summary job then reports as a failure.
    return {
      isQueued,
      rejected: reason?.toLowerCase() === "manual" ? undefined : beforeCommit?.oid,
    };
  } catch (error) {
    const errors = Refused.safeParse(error).data?.errors;
    if (errors === undefined) throw error;
    // Older servers have no merge queue.
    if (errors.some(({ extensions }) => extensions?.code === "undefinedField"))
      return { isQueued: false };
    const why = clip(errors.map(({ message }) => message).join(" "), 500);
    throw new ServiceError(`GitHub did not say whether #${number} is in its merge queue: ${why}`, {
      isLasting: true,
    });
  }
}
