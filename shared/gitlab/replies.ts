import * as z from "zod";

// The fields that are read of the API's replies.

const id = z.number();
const Text = z.string();
const Time = z.string().transform((time) => Date.parse(time));
const Flag = z.boolean().nullish();

export const Identified = z.object({ id });
export const User = z.object({ id, username: Text });
export type User = z.infer<typeof User>;
export const Profile = z.object({ bot: Flag });
export const Member = z.object({
  access_level: z.number(),
  state: Text,
  membership_state: Text.default("active"),
});

export const Token = z.object({
  scopes: z.array(Text),
  created_at: Time,
  expires_at: Time.nullish(),
});
export type Token = z.infer<typeof Token>;

export const ProjectFacts = z.object({ id, path_with_namespace: Text, visibility: Text });

export const PushRule = z.object({ reject_unsigned_commits: Flag }).nullable();

export const Webhook = z.looseObject({ id, url: Text, alert_status: Text.default("executable") });
export type Webhook = z.infer<typeof Webhook>;

export const Issue = z.object({
  id,
  iid: id,
  title: Text,
  description: Text.nullish(),
  state: Text,
  web_url: Text,
  labels: z.array(Text),
  author: User.nullish(),
  confidential: z.boolean(),
  imported: Flag,
});
export type Issue = z.infer<typeof Issue>;

export const LabelEvent = z.object({
  id,
  user: User.nullish(),
  created_at: Time,
  label: z.object({ name: Text }).nullish(),
  action: Text,
});

export const Position = z.object({
  old_path: Text.nullish(),
  new_path: Text.nullish(),
  old_line: z.number().nullish(),
  new_line: z.number().nullish(),
});
export type Position = z.infer<typeof Position>;

export const Note = z.object({
  id,
  body: Text,
  author: User.nullish(),
  created_at: Time,
  updated_at: Time.nullish(),
  system: z.boolean(),
  internal: Flag,
  /** What older releases call `internal`. */
  confidential: Flag,
  imported: Flag,
  resolved: Flag,
  position: Position.nullish(),
  noteable_type: Text.nullish(),
  noteable_iid: id.nullish(),
});
export type Note = z.infer<typeof Note>;

export const EventPage = z.object({
  data: z.array(z.object({ created_at: Time, note: Note.nullish() })),
  paginationInfo: z.object({ next: z.number().nullable() }),
});

export const MergeRequest = z.object({
  iid: id,
  web_url: Text,
  state: Text,
  description: Text.nullish(),
  source_branch: Text,
  target_branch: Text,
  source_project_id: id.nullish(),
  sha: Text.nullish(),
  merge_commit_sha: Text.nullish(),
  squash_commit_sha: Text.nullish(),
  merge_status: Text.nullish(),
  detailed_merge_status: Text.nullish(),
  has_conflicts: Flag,
});
export type MergeRequest = z.infer<typeof MergeRequest>;

export const Stream = z.instanceof(ReadableStream<Uint8Array>).nullable();
export const Version = z.object({ created_at: Time });
export const Car = z.object({ status: Text });
export const Branch = z.object({ commit: z.object({ id: Text }) });
export const Commit = z.object({ id: Text, parent_ids: z.array(Text).default([]) });

export const Pipeline = z.object({
  id,
  project_id: id.optional(),
  sha: Text,
  ref: Text,
  status: Text,
  source: Text.nullish(),
  created_at: Time.optional(),
  yaml_errors: Text.nullish(),
});
export type Pipeline = z.infer<typeof Pipeline>;

/** A job, a job that triggers a pipeline, or another system's commit status. */
export const Job = z.object({
  id,
  name: Text,
  status: Text,
  allow_failure: Flag,
  failure_reason: Text.nullish(),
  description: Text.nullish(),
  pipeline_id: id.nullish(),
  downstream_pipeline: Pipeline.nullish(),
});
export type Job = z.infer<typeof Job>;
