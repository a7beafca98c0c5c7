import { goalOf } from "../../ledger/ids.ts";
import type { Letter, MailKind } from "../../protocol/mail.ts";
import type { Message } from "../../protocol/message.ts";

/** The letter that a message was sent as. */
export function letterOf(
  { number, at, from, task, text }: Message,
  kind: MailKind,
  to: string,
): Letter {
  const id = `m${goalOf(task)}n${number}`;
  return { id, at, from, byAgent: false, to, kind, text, task, message: number };
}
