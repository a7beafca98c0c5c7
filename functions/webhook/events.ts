import type { z } from "zod";
import { isOurs } from "../../shared/github/own-comments.ts";
import { type Refusal, refuse } from "../../shared/kernel/core/refusal.ts";
import { BRANCH_FOLDER } from "../../shared/kernel/goal/refs.ts";
import type { NewHook } from "../../shared/kernel/threads/receive.ts";
import type { HookEvent } from "../../shared/ledger/rows/hook.ts";
import type { Identity } from "../../shared/protocol/commits.ts";
import {
  FAILED_CHECK,
  type GitHubSettings,
  noReplyIdentity,
} from "../../shared/protocol/github.ts";
import { clip } from "../../shared/protocol/text.ts";
import { explainInvalid } from "../../shared/protocol/validation.ts";
import { Envelope, PAYLOADS, type Payload, type User } from "./payloads.ts";

/** GitHub delivers nothing that is older, so an older time is not when the event happened. */
const OLDEST_MS = 4 * 86_400_000;
const MAX_COMMENT_CHARACTERS = 65_536;
const MAX_REPOSITORIES = 2000;

/** What an event calls for, with what tells it from others, or else why it calls for nothing. */
type Reading = { signal: HookEvent; identity?: string } | { reason: string };

interface Setting {
  action: string;
  sender: User;
  settings: GitHubSettings;
  now: number;
}

type Readers = {
  [Name in keyof typeof PAYLOADS]: (payload: Payload<Name>, setting: Setting) => Reading;
};

const NOT_HANDLED = { reason: "Downbeat does not act on this kind of event." };

const READERS: Readers = {
  ping: () => stirred([]),
  repository: (_, { action }) =>
    ["renamed", "transferred"].includes(action) ? stirred([]) : NOT_HANDLED,
  installation: ({ repositories }, { action }) =>
    action === "new_permissions_accepted" ? NOT_HANDLED : installed(repositories ?? []),
  installation_repositories: (payload) =>
    installed([...payload.repositories_added, ...payload.repositories_removed]),

  issues({ issue, label }, setting) {
    if (setting.action !== "labeled") return NOT_HANDLED;
    if (label?.name.toLowerCase() !== setting.settings.label.toLowerCase())
      return { reason: `The label is not "${setting.settings.label}".` };
    return fromPerson(setting, issue.updated_at, (person) => ({
      signal: { kind: "labeled", number: String(issue.number), ...person },
      identity: `labeled ${issue.id} ${issue.updated_at}`,
    }));
  },

  issue_comment: ({ issue, comment }, setting) =>
    commented(setting, comment, "comment", {
      number: String(issue.number),
      onPull: issue.pull_request != null,
    }),

  pull_request_review_comment: ({ pull_request: { number }, comment }, setting) =>
    commented(setting, comment, "remark", {
      number: String(number),
      onPull: true,
      place: clip(`${comment.path}${comment.line ? `:${comment.line}` : ""}`, 1000),
      review: comment.pull_request_review_id ?? undefined,
    }),

  pull_request_review({ pull_request: { number }, review }, setting) {
    if (setting.action !== "submitted") return NOT_HANDLED;
    const created = { ...setting, action: "created" };
    if (review.state.toLowerCase() !== "changes_requested")
      return commented(created, { ...review, created_at: review.submitted_at }, "review", {
        number: String(number),
        onPull: true,
        review: review.id,
      });
    return fromPerson(setting, review.submitted_at, (person) => ({
      signal: { kind: "reviewed", number: String(number), review: review.id, ...person },
      identity: `review ${review.id}`,
    }));
  },

  pull_request({ pull_request: { head } }, { action }) {
    if (!["closed", "synchronize", "dequeued"].includes(action)) return NOT_HANDLED;
    return isGoalBranch(head.ref)
      ? stirred([head.ref], action === "synchronize" ? head.sha : undefined)
      : { reason: "The pull request is not one of ours." };
  },

  check_run: ({ check_run: { conclusion, check_suite } }, { action }) =>
    action === "completed" ? checked(conclusion, [check_suite?.head_branch ?? ""]) : NOT_HANDLED,

  status: ({ state, branches }) =>
    checked(
      state,
      branches.map(({ name }) => name),
    ),

  push({ ref }) {
    const branch = /^refs\/heads\/(.+)$/.exec(ref)?.[1];
    if (branch === undefined) return { reason: "It is no push to a branch." };
    return isGoalBranch(branch)
      ? { reason: "It is a push to a goal's own branch." }
      : stirred([branch]);
  },
};

/** Few fields are read, so that no change in the rest can refuse a delivery. */
export function readEvent(
  name: string,
  json: unknown,
  settings: GitHubSettings,
  now: number,
): (Omit<NewHook, "id" | "identity" | "service"> & { identity?: string }) | Refusal {
  const envelope = Envelope.safeParse(json);
  if (!envelope.success) return malformed(envelope.error);
  const { action = "", sender, repository, installation } = envelope.data;
  const about = {
    event: action ? `${name}.${action}` : name,
    repository: repository ?? undefined,
    installation: installation?.id,
  };
  if (!Object.hasOwn(PAYLOADS, name)) return { ...about, ...NOT_HANDLED };

  const known = name as keyof Readers;
  const payload = PAYLOADS[known].safeParse(json);
  if (!payload.success) return malformed(payload.error);
  const read = READERS[known] as (payload: unknown, setting: Setting) => Reading;
  return { ...about, ...read(payload.data, { action, sender, settings, now }) };
}

function malformed(error: z.ZodError): Refusal {
  return refuse(
    "invalid",
    `The body is not a GitHub event, as JSON or as a form: ${explainInvalid(error)}`,
  );
}

function stirred(branches: string[], head?: string): Reading {
  return { signal: { kind: "stirred", branches, head } };
}

function installed(repositories: { id: number; fullName: string }[]): Reading {
  if (repositories.length === 0) return { reason: "It names no repository." };
  return { signal: { kind: "installed", repositories: repositories.slice(0, MAX_REPOSITORIES) } };
}

function checked(result: string | null | undefined, branches: string[]): Reading {
  const ours = branches.filter(isGoalBranch);
  if (!FAILED_CHECK.includes(result ?? "")) return { reason: "The check did not fail." };
  return ours.length > 0 ? stirred(ours) : { reason: "The check is not on a branch of ours." };
}

function isGoalBranch(branch: string): boolean {
  return branch.startsWith(`${BRANCH_FOLDER}/`);
}

function commented(
  setting: Setting,
  { id, body, created_at }: { id: number; body?: string | null; created_at?: string | null },
  kind: string,
  where: { number: string; onPull: boolean; place?: string; review?: number },
): Reading {
  if (setting.action !== "created") return { reason: "Only a new comment counts." };
  const text = clip(body ?? "", MAX_COMMENT_CHARACTERS);
  if (isOurs(text)) return { reason: "It is our own comment." };
  if (!/\/downbeat/i.test(text)) return { reason: "It has no `/downbeat` command." };
  return fromPerson(setting, created_at, (person) => ({
    signal: { kind: "commented", ...where, ...person, text },
    identity: `${kind} ${id}`,
  }));
}

function fromPerson(
  { sender, settings, now }: Setting,
  time: string | null | undefined,
  read: (person: { sender: string; senderIdentity?: Identity; at: number }) => Reading,
): Reading {
  if (!sender || sender.login === "ghost") return { reason: "Its sender has been deleted." };
  if (sender.type === "Bot") return { reason: "Its sender is a bot." };
  const at = Date.parse(time ?? "");
  const senderIdentity = noReplyIdentity(settings, sender);
  return read({
    sender: sender.login,
    senderIdentity,
    at: at <= now && at > now - OLDEST_MS ? at : now,
  });
}
