import type { Task } from "../../ledger/rows/task.ts";
import { clip, firstLine } from "../../protocol/text.ts";

const SUBJECT_CHARACTERS = 72;
const SAYS_NOTHING =
  /^((all|task|work|it is|it's) )?(done|ok|fixed|finished|completed?|implemented|success|wip)?[.!]*$/i;

/** The worker's summary, with trailers that say where the commit came from. */
export function commitMessage(goal: string, task: Task, summary: string): string {
  const said = clean(summary);
  const text = SAYS_NOTHING.test(said) ? clean(firstLine(task.intent.text)) || task.label : said;
  const subject = clip(firstLine(text), SUBJECT_CHARACTERS);
  const body = subject === firstLine(text) ? text.slice(subject.length).trim() : text;
  const trailers = [
    `Downbeat-Goal: ${goal}`,
    `Downbeat-Task: ${task.id}`,
    `Downbeat-Employee: ${task.assignee}`,
    ...(task.contract === undefined ? [] : [`Downbeat-Contract: ${task.contract}`]),
  ];
  return `${[subject, body, trailers.join("\n")].filter(Boolean).join("\n\n")}\n`;
}

/** Only our own trailers may say where a commit came from. */
function clean(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .replace(/^\s*Downbeat-\w+\s*:.*$/gim, "")
    .trim();
}
