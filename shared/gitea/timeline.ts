import * as z from "zod";
import type { Arrival, Reading } from "../connector/door.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import { clip } from "../protocol/text.ts";
import { type GiteaApi, listOf, readSparse } from "./api.ts";
import { Comment, identityOf, readComment } from "./comment.ts";
import { changedAfterMs, outsidersCanEdit } from "./edits.ts";
import { readReview } from "./reviews.ts";
import { fromPerson } from "./user.ts";

/** The body of a label's entry, unless the label was taken off. */
const ADDED = "1";
/** Saving a comment's attachments counts as a change to it. */
const SAVED_WITHIN_MS = 2000;

const Entry = Comment.extend({
  type: z.string(),
  label: z.object({ name: z.string() }).nullish(),
  review_id: z.number(),
});
type Entry = z.infer<typeof Entry>;

interface Thread {
  number: string;
  onPull: boolean;
}

/** The labels, commands and reviews of one issue or pull request that call for something. */
export async function readTimeline(
  api: GiteaApi,
  thread: Thread,
  { since, now, label }: { since: number; now: number; label: string },
): Promise<Arrival[]> {
  const query = { since: new Date(since).toISOString() };
  const entries = await readSparse(listOf(Entry.nullable()), (page) =>
    api.repos.issueGetCommentsAndTimeline(...api.repo, Number(thread.number), {
      ...query,
      ...page,
    }),
  );
  const arrivals: Arrival[] = [];
  for (const entry of entries) {
    if (entry === null || Date.parse(entry.created_at) < since) continue;
    if (entry.type === "comment") arrivals.push(...(await commented(api, entry, thread, now)));
    else if (entry.type === "review") arrivals.push(...(await reviewed(api, entry, thread, now)));
    else if (entry.type === "label" && isNamed(entry.label?.name, label))
      arrivals.push(...labelled(entry, thread, now));
  }
  return arrivals;
}

function labelled(entry: Entry, { number, onPull }: Thread, now: number): Arrival[] {
  if (entry.body !== ADDED || onPull) return [];
  const reading = fromPerson(entry, now, (sender) => ({
    signal: { kind: "labeled", number, ...sender },
  }));
  return arrivalOf("label", entry, reading);
}

/**
 * Others can edit a comment once they see it, so one that has been edited is not known to be its
 * author's words. Gitea's times are whole seconds, so an edit that is quick enough leaves no trace.
 */
async function commented(
  api: GiteaApi,
  comment: Comment,
  where: Parameters<typeof readComment>[1],
  now: number,
  review = comment,
): Promise<Arrival[]> {
  const arrivals = arrivalOf("comment", comment, readComment(comment, where, now));
  if (arrivals.length === 0 || changedAfterMs(comment, review) > SAVED_WITHIN_MS) return [];
  return (await outsidersCanEdit(api, where)) ? [] : arrivals;
}

async function reviewed(
  api: GiteaApi,
  entry: Entry,
  { number }: Thread,
  now: number,
): Promise<Arrival[]> {
  const id = entry.review_id;
  const review = await readReview(api, Number(number), id).catch(unless(404));
  if (review === undefined) return [];
  if (review.asksForChanges) {
    const reading = fromPerson(entry, now, (sender) => ({
      signal: { kind: "reviewed", number, review: id, ...sender },
    }));
    return arrivalOf("review", entry, reading);
  }
  const where = { number, onPull: true, review: id };
  const arrivals = await commented(api, entry, where, now);
  for (const remark of review.remarks) {
    const place = clip(remark.place, 1000);
    arrivals.push(...(await commented(api, remark, { ...where, place }, now, entry)));
  }
  return arrivals;
}

function arrivalOf(kind: string, entry: Comment, { signal }: Reading): Arrival[] {
  const id = identityOf(entry);
  return signal === undefined ? [] : [{ id, identity: id, event: `timeline.${kind}`, signal }];
}
