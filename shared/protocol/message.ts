import * as z from "zod";
import { MailKind } from "./mail.ts";
import { Usd } from "./money.ts";
import { prose } from "./names.ts";
import { Picture, PictureData } from "./pictures.ts";
import { BeatKind } from "./task.ts";
import { plural } from "./text.ts";
import { closedObject } from "./validation.ts";

export const MAX_MESSAGE_CHARACTERS = 20_000;

export const NewMessage = closedObject({
  text: prose(MAX_MESSAGE_CHARACTERS),
  attachments: z.array(PictureData).optional().describe("They count towards the goal's limits"),
  question: z
    .string()
    .max(300)
    .nullish()
    .describe("A hold's `question`, which the message answers or is refused. Null answers none"),
  budgetUsd: Usd.optional().describe("The cap of the linked goal, if it starts one"),
});
export type NewMessage = z.infer<typeof NewMessage>;

/** What a person has said to a goal or a task, as an agent is given it. */
export const Message = z.object({
  number: z.number().int().describe("From 1, within its goal"),
  at: z.iso.datetime(),
  from: z.string(),
  task: z.string().describe("The goal or the task that it is for"),
  text: z.string(),
  attachments: z.array(Picture).default([]),
  answers: z.string().optional().describe("The question that it answered"),
  mailKind: MailKind.optional().describe("Set if it was sent as mail"),
});
export type Message = z.infer<typeof Message>;

export const MessageView = Message.extend({
  became: z.string().optional().describe("The repair or the linked goal that it started"),
  readBy: z
    .array(z.object({ employee: z.string(), task: z.string(), kind: BeatKind, beat: z.string() }))
    .describe("The first beat of each employee, task and kind whose agent was given it"),
}).meta({ id: "Message" });
export type MessageView = z.infer<typeof MessageView>;

export const Effect = z.enum([
  "briefed",
  "running",
  "planned",
  "sent_back",
  "answered",
  "kept",
  "repair",
  "follow_up",
]);
export type Effect = z.infer<typeof Effect>;

export const Told = MessageView.extend({
  effect: Effect.describe("What it did, which follows from how the work stood"),
  detail: z.string().describe("The same, as a sentence for its sender"),
});
export type Told = z.infer<typeof Told>;

/** What a running agent has not been given yet. */
export const NewsForBeat = z.object({
  messages: z.array(Message),
  latest: z.number().int().describe("The number of the goal's latest message, for whomever"),
});
export type NewsForBeat = z.infer<typeof NewsForBeat>;

const READERS_NAMED = 6;

export function describeReaders({ readBy }: Pick<MessageView, "readBy">): string {
  const names = [...new Set(readBy.map(({ employee }) => employee))];
  if (names.length === 0) return "not read yet";
  const more = names.length - READERS_NAMED;
  const rest = more > 0 ? ` and ${plural(more, "other")}` : "";
  return `read by ${names.slice(0, READERS_NAMED).join(", ")}${rest}`;
}
