import * as z from "zod";
import { Effect, Message } from "../../protocol/message.ts";
import { goalOf, goalPartition } from "../ids.ts";
import { sortable, type Table } from "../table.ts";
import { StoredText } from "./task.ts";

export const StoredMessage = Message.extend({
  text: StoredText,
  effect: Effect,
  /** The repair or the linked goal whose intent it is. */
  became: z.string().optional(),
  /** The cap that its sender gave for a linked goal. */
  budgetUsd: z.number().optional(),
});
export type StoredMessage = z.infer<typeof StoredMessage>;

export function messageId({ task, number }: Pick<Message, "task" | "number">): string {
  return `${goalOf(task)}_${sortable(number, 6)}`;
}

/** What people have said to a goal and its tasks. The goal's row counts them. */
export const Messages: Table<StoredMessage> = {
  schema: StoredMessage,
  key: (id) => ({ pk: goalPartition(id), sk: `message#${id}` }),
  id: messageId,
};
