import * as z from "zod";
import type { ThreadId } from "../kernel/core/tracker.ts";
import type { Position } from "../tickets/states.ts";
import { checked, type JiraClient } from "./client.ts";
import { User } from "./people.ts";

const Named = z.object({ name: z.string() });

const Attachment = z.object({
  id: z.coerce.string(),
  filename: z.string(),
  mimeType: z.string().default(""),
  author: User.nullish(),
});
export type Attachment = z.infer<typeof Attachment>;

/** A site can hide a field, or turn attachments off. */
const Fields = z.object({
  summary: z.string(),
  description: z.unknown().optional(),
  status: Named.extend({ statusCategory: z.object({ key: z.string() }) }),
  project: Named.extend({ key: z.string() }),
  components: z.array(Named).nullish(),
  labels: z.array(z.string()).nullish(),
  attachment: z.array(Attachment).nullish(),
  assignee: User.nullish(),
  creator: User.nullish(),
  reporter: User.nullish(),
});
const Issue = z.object({ key: z.string(), fields: Fields });
export type Issue = z.infer<typeof Issue>;

const Transitions = z.object({ transitions: z.array(z.object({ id: z.string(), to: Named })) });

/** A thread's id is its issue's number, since its key changes when it goes to another project. */
export function readIssue(client: JiraClient, thread: ThreadId): Promise<Issue> {
  const fields = Object.keys(Fields.shape);
  return checked(Issue, client.issues.getIssue({ issueIdOrKey: thread, fields }));
}

export function isOpen({ fields }: Issue): boolean {
  return fields.status.statusCategory.key !== "done";
}

export async function positionOf(client: JiraClient, thread: ThreadId): Promise<Position> {
  const issue = await readIssue(client, thread);
  const named = { issueIdOrKey: thread };
  const take = (id: string): Promise<void> =>
    client.issues.doTransition({ ...named, transition: { id } });
  return {
    state: issue.fields.status.name,
    isOpen: isOpen(issue),
    async exits() {
      const { transitions } = await checked(Transitions, client.issues.getTransitions(named));
      return transitions.map(({ id, to }) => ({ name: to.name, take: () => take(id) }));
    },
  };
}
