import type { Task } from "../../ledger/rows/task.ts";
import type { Identities } from "../../protocol/commits.ts";
import { clip, firstLine, withoutUnseen } from "../../protocol/text.ts";
import type { Ports } from "../core/ports.ts";
import { wholeText } from "../core/texts.ts";
import type { GoalState } from "../goal/state.ts";
import { codeHostOf } from "../org/repositories/remote.ts";
import { Disclosure } from "../trust/disclosure.ts";
import { creditsFor, identitiesFor } from "./authorship.ts";

const SUBJECT_CHARACTERS = 72;
const SAYS_NOTHING =
  /^((all|task|work|it is|it's) )?(done|ok|fixed|finished|completed?|implemented|success|wip|accepted|approved)?[.!]*$/i;
/** Hosts and sign-off checks take such a line for a trailer wherever it stands. */
const ATTRIBUTION = /^[^\S\n]*(Downbeat(-\w+)+|(\w+-)+by|Change-Id)[^\S\n]*:.*$/gim;
/** Git reads no trailer below a patch's divider or a scissors line, and takes those above it. */
const END_OF_MESSAGE = /^(?=---(\s|$)|\S+ -+ >8 -+$)/gm;

/** The commit that a task's change is published as, but for its tree and parents. */
export async function commitOf(
  ports: Ports,
  state: GoalState,
  task: Task,
): Promise<{ message: string; identities: Identities }> {
  const { org, repo, goal } = state;
  const disclosure = await Disclosure.of(ports, state);
  const summary = task.summary ? await wholeText(ports.blobs, task.summary) : "";
  const text = asMessage(clean(textOf(task, summary, disclosure)) || task.label);
  const own = await ports.git.ownCommitter?.(repo.url);
  const identities = identitiesFor(state, task, own);
  const trailers = [
    `Downbeat-Goal: ${goal.id}`,
    `Downbeat-Task: ${task.id}`,
    `Downbeat-Employee: ${task.assignee}`,
    ...(task.contract === undefined ? [] : [`Downbeat-Contract: ${task.contract}`]),
    ...creditsFor(state, task, own, disclosure),
  ];
  const defused = codeHostOf(ports, org.config, repo.url)?.defuse(text) ?? text;
  return { message: `${defused}\n\n${trailers.join("\n")}\n`, identities };
}

/** The worker's summary, or else what the task was asked. */
function textOf(task: Task, summary: string, disclosure: Disclosure): string {
  const { isConfidential } = disclosure;
  if (!saysNothing(summary)) return isConfidential ? disclosure.text(summary) : summary;
  return isConfidential ? `Do task ${task.id}` : disclosure.text(firstLine(task.intent.text));
}

export function saysNothing(summary: string): boolean {
  return SAYS_NOTHING.test(clean(summary));
}

/** A text as a subject and a body. */
function asMessage(text: string): string {
  const subject = clip(firstLine(text), SUBJECT_CHARACTERS);
  const body = subject === firstLine(text) ? text.slice(subject.length).trim() : text;
  return [subject, body].filter(Boolean).join("\n\n").replace(END_OF_MESSAGE, " ");
}

/** Only our own trailers may say where a commit came from, and who stands behind it. */
function clean(text: string): string {
  return withoutUnseen(text)
    .replace(ATTRIBUTION, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
