import type { Reading } from "../connector/door.ts";
import { pullChanged } from "../connector/forge-events.ts";
import { recordFound } from "../connector/found.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { resyncPulls } from "../kernel/pulls/resync.ts";
import type { Repo } from "../ledger/rows/org.ts";
import { LONG_PAGES, read, readAll } from "./client.ts";
import type { Project } from "./project.ts";
import { EventPage, Issue, LabelEvent, MergeRequest, type Note, type User } from "./replies.ts";
import { requestsIn } from "./reviews.ts";
import { FOUND, GITLAB } from "./settings.ts";
import { type Act, commented, labeled, reviewed } from "./signals.ts";
import { notesOf } from "./tracker.ts";

const DAY_MS = 86_400_000;
/** Between two of GitLab's times for one act. */
const SAME_ACT_MS = 5000;
/** A label or a note moves its thread's `updated_at` only once that is so old. */
export const TOUCHED_EVERY_MS = 60_000;

export interface Look {
  call: ServiceCall;
  repo: Repo;
  project: Project;
}

/**
 * Finds the labels, commands and reviews of which no webhook has told. GitLab does not repeat a failed
 * delivery, and keeps no record of those that a disabled webhook missed.
 */
export async function catchUp(look: Look, since: number): Promise<void> {
  const { api, id } = look.project;
  const updatedAfter = new Date(since - TOUCHED_EVERY_MS).toISOString();
  const updated = { projectId: id, updatedAfter, ...LONG_PAGES };
  const wanted = { ...updated, state: "opened", labels: look.call.config.gitlab.label };
  // A project may have its issues turned off.
  const issues = await readAll(Issue, api.issues.all(wanted)).catch(unless(403));
  for (const { iid } of issues ?? []) await findLabel(look, iid, since);
  await findCommands(look, since);
  for (const request of await readAll(MergeRequest, api.mergeRequests.all(updated))) {
    const { signal } = pullChanged(request.source_branch);
    if (request.source_project_id !== id || signal?.kind !== "stirred") continue;
    if (request.state === "opened") await findReviews(look, request.iid);
    // A goal that has ended no longer looks at its merge request, which can still be merged.
    if (request.state === "merged") await resyncPulls(look.call.ports, look.repo, signal);
  }
}

/**
 * A webhook has neither a label's id nor its time, so this is how each is found. False if the issue's
 * latest is known already, or is from before `since`.
 */
export async function findLabel(look: Look, iid: number, since: number): Promise<boolean> {
  const { api, id } = look.project;
  const events = await readAll(LabelEvent, api.labelEvents.all(id, iid, LONG_PAGES));
  const added = events.findLast(
    ({ action, label }) => action === "add" && isNamed(label?.name, look.call.config.gitlab.label),
  );
  if (!added?.user || added.created_at < since) return false;
  const reading = labeled(iid, actOf(look, added.user, added.created_at));
  return await record(look, "label", { ...reading, identity: `label ${added.id}` });
}

/** The latest first. A page at a time, since GitLab filters them only by the day. */
async function* commentsSince({ id, api }: Project, since: number): AsyncGenerator<Note> {
  // `after` is a day, which is itself left out.
  const after = new Date(since - 2 * DAY_MS).toISOString().slice(0, 10);
  const query = { projectId: id, action: "commented", after, sort: "desc" } as const;
  for (let page = 1; page > 0; ) {
    const asked = api.events.all({ ...query, ...LONG_PAGES, page, showExpanded: true });
    const { data, paginationInfo } = await read(EventPage, asked);
    for (const { note, created_at } of data) {
      if (created_at < since) return;
      if (note) yield note;
    }
    page = paginationInfo.next ?? 0;
  }
}

async function findCommands(look: Look, since: number): Promise<void> {
  const found: Reading[] = [];
  for await (const note of commentsSince(look.project, since)) {
    // An edit gives no command, and a Maintainer can edit anyone's note.
    if (!note.author || note.imported || (note.updated_at ?? 0) > note.created_at + SAME_ACT_MS)
      continue;
    found.unshift(commented(note, actOf(look, note.author, note.created_at)));
  }
  for (const reading of found) await record(look, "note.create", reading);
}

/** No webhook names a review, so this is how each is found. */
export async function findReviews(look: Look, iid: number): Promise<void> {
  for (const { id, author, created_at } of requestsIn(await notesOf(look.project, String(iid)))) {
    if (author) await record(look, "review", reviewed(iid, id, actOf(look, author, created_at)));
  }
}

function actOf({ call: { ports, config } }: Look, user: User, at: number): Act {
  return { user, at, now: ports.clock.now(), settings: config.gitlab };
}

async function record({ call, project }: Look, event: string, reading: Reading): Promise<boolean> {
  if (reading.identity === undefined) return false;
  const id = FOUND + reading.identity.replaceAll(" ", "-");
  const repository = { id: project.id, fullName: project.path };
  return await recordFound(call.ports, GITLAB.name, { ...reading, id, event, repository });
}
