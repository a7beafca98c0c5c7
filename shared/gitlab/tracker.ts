import type { IssueNotes, MergeRequestNotes } from "@gitbeaker/core";
import { type CommentCalls, commentsIn } from "../connector/comments.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import { type ServiceCall, ServiceError } from "../kernel/core/connector.ts";
import type { ThreadId, Tracker } from "../kernel/core/tracker.ts";
import { isOurs } from "../markup/own-comments.ts";
import { LONG_PAGES, read, readAll } from "./client.ts";
import { MARKDOWN, withoutSnippets } from "./markdown.ts";
import { hasGuests, isDeveloper, type Project } from "./project.ts";
import { Identified, Issue, Note, Profile, User } from "./replies.ts";
import { isComment, issueOf } from "./threads.ts";
import { download, uploadsIn } from "./uploads.ts";

/** An edit that also ticks a box is noted as the tick alone, whatever else it changed. */
const EDIT = /^(<p>)?(changed (the description|title from)|marked the (checklist item|task) )/;

export function gitLabTracker(project: Project, { config, signal }: ServiceCall): Tracker {
  const { url: home, label } = config.gitlab;
  const comments = commentsIn(MARKDOWN, commentCalls(project, home));
  return {
    ...comments,
    statusText: (report) => withoutSnippets(comments.statusText(report)),
    isPrivate: async () => project.isPrivate && !(await hasGuests(project)),
    download: (picture) => download(project, picture, signal),

    async ticket(thread) {
      const issue = await readIssue(project, thread);
      const body = issue.description ?? "";
      const author = authorOf(issue);
      return {
        title: issue.title,
        body,
        pictures: uploadsIn(body, project, home),
        url: issue.web_url,
        isOpen: issue.state === "opened",
        isAssigned: issue.labels.some((one) => isNamed(one, label)),
        author: author && ((await outsideEditor(project, thread)) ?? author),
      };
    },
  };
}

function commentCalls(project: Project, home: string): CommentCalls {
  return {
    canWrite: (username) => canWrite(project, username),

    async list(thread) {
      const self = await read(User, project.api.users.showCurrentUser());
      const notes = (await notesOf(project, thread)).filter(isComment);
      // GitLab says who we are, so a marker is believed only on a note of that user's.
      const isCopy = (note: Note): boolean => isOurs(note.body) && note.author?.id !== self.id;
      return notes
        .filter((note) => !isCopy(note))
        .map((note) => ({
          id: String(note.id),
          author: isOurs(note.body) ? undefined : authorOf(note),
          body: note.body,
          pictures: uploadsIn(note.body, project, home),
        }));
    },

    async add(thread, body) {
      const { notes, iid } = notesAt(project, thread);
      const note = await read(Identified, notes.create(project.id, iid, body));
      return String(note.id);
    },

    async edit(thread, id, body) {
      const { notes, iid } = notesAt(project, thread);
      const asked = notes.edit(project.id, iid, Number(id), { body });
      // It may be the note of a token that has been replaced.
      const edited = await read(Identified, asked).catch(unless(403, 404));
      return edited !== undefined;
    },
  };
}

export function readIssue({ id, api }: Project, thread: ThreadId): Promise<Issue> {
  const iid = issueOf(thread);
  if (iid === undefined) throw new ServiceError(`!${thread} is no issue.`, { isLasting: true });
  return read(Issue, api.issues.show(iid, { projectId: id }));
}

function notesAt(
  { api }: Project,
  thread: ThreadId,
): { notes: IssueNotes | MergeRequestNotes; iid: number } {
  const issue = issueOf(thread);
  return issue === undefined
    ? { notes: api.mergeRequestNotes, iid: Number(thread) }
    : { notes: api.issueNotes, iid: issue };
}

/** Oldest first, with GitLab's own and the internal ones. */
export function notesOf(project: Project, thread: ThreadId): Promise<Note[]> {
  const { notes, iid } = notesAt(project, thread);
  const query = { orderBy: "created_at", sort: "asc", ...LONG_PAGES } as const;
  return readAll(Note, notes.all(project.id, iid, query));
}

/** A bot is a member like any other, and no person. */
async function canWrite(project: Project, username: string): Promise<boolean> {
  const { users } = project.api;
  const [user] = await readAll(User, users.all({ username }));
  if (user === undefined || !(await isDeveloper(project, user.id))) return false;
  return !(await read(Profile, users.show(user.id))).bot;
}

/** An import puts anyone's words under the name of whoever ran it. */
function authorOf({ author, imported }: Pick<Note, "author" | "imported">): string | undefined {
  return imported ? undefined : author?.username;
}

/** A Reporter may edit anyone's issue, whose words are then theirs. */
async function outsideEditor(project: Project, thread: ThreadId): Promise<string | undefined> {
  const notes = await notesOf(project, thread);
  const edits = notes.filter(({ system, body }) => system && EDIT.test(body));
  for (const editor of new Set(edits.flatMap(({ author }) => author?.username ?? []))) {
    if (!(await canWrite(project, editor))) return editor;
  }
  return undefined;
}
