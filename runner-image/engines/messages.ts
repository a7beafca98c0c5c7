import { BRIEF_KINDS, type BriefFacts } from "../../shared/protocol/brief.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { list, quoted, section } from "./markup.ts";
import furtherNotice from "./notices/message-further.md";
import interimNotice from "./notices/message-interim.md";
import reviseNotice from "./notices/message-revise.md";
import messagesNotice from "./notices/messages.md";
import judgeNotice from "./notices/messages-judge.md";

export function messagesSection(facts: BriefFacts): string {
  const { kind, messages = [], unreadFrom = 1, delegation } = facts;
  if (messages.length === 0) return "";
  const review = delegation?.review;
  const isNew = ({ number }: Message): boolean => number >= unreadFrom;
  const notices = [
    BRIEF_KINDS[kind].judges ? judgeNotice : messagesNotice,
    kind === "work" && messages.some(isNew) && furtherNotice,
    review && reviseNotice,
    review === "interim" && interimNotice,
  ];
  return section("Messages from people, oldest first", [
    ...notices.flatMap((notice) => (notice ? notice.trim() : [])),
    ...messages.map((one) => describeMessage(one, review !== undefined && isNew(one))),
  ]);
}

export function describeMessage(message: Message, isNew = false): string {
  const { from, task, text, answers, attachments } = message;
  return [
    `### ${isNew ? "New, from" : "From"} ${from}, to ${task}`,
    ...(answers === undefined
      ? []
      : ["It was sent as the answer to:", quoted("question")(answers)]),
    quoted("message")(text),
    ...list(
      "Its pictures:",
      attachments.map(({ name }) => JSON.stringify(name)),
    ),
  ].join("\n");
}

/** A program that reads the brief's fields finds people's words among its notes too. */
export function notesWithMessages({ notes, messages = [] }: BriefFacts): string[] {
  return [...notes, ...messages.map(({ from, text }) => `From ${from}: ${text}`)];
}
