import * as z from "zod";
import { prose } from "./names.ts";
import { closedObject } from "./validation.ts";

export const MailKind = z.enum(["instruction", "reply", "escalation", "fyi"]);
export type MailKind = z.infer<typeof MailKind>;

export const Letter = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  from: z.string(),
  byAgent: z.boolean().describe("Whether an employee wrote it, and not a person"),
  to: z.string(),
  kind: MailKind,
  text: z.string(),
  task: z.string().optional().describe("The task that it came from, or answers"),
  message: z.number().optional().describe("For a person's mail to a task: the message that it is"),
});
export type Letter = z.infer<typeof Letter>;

export const MailView = Letter.extend({
  unread: z.boolean().describe("No beat of its recipient's has finished with it in the brief"),
  lowTrust: z.boolean().optional().describe("Only a beat below standard trust is shown it"),
  detail: z.string().optional().describe("As it is sent to a task: what it did, as a message"),
}).meta({ id: "Mail" });
export type MailView = z.infer<typeof MailView>;

export const NewMail = closedObject({
  to: z.string().min(1).max(200).describe("An employee, or a task, whose hold a reply clears"),
  text: prose(10_000),
  kind: MailKind.optional().describe("By default `reply` for a task, and otherwise `instruction`"),
});
export type NewMail = z.infer<typeof NewMail>;

/** In an agent's result. */
export const OutgoingMail = z.object({
  kind: MailKind.default("fyi"),
  to: z
    .string()
    .max(100)
    .optional()
    .describe('A colleague, or "people" for the humans. By default your manager'),
  text: z.string().trim().min(1).max(4000),
});
export type OutgoingMail = z.infer<typeof OutgoingMail>;
