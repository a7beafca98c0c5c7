import * as z from "zod";
import { Letter } from "../../protocol/mail.ts";
import type { Table } from "../table.ts";

export const Mail = Letter.extend({
  lowTrust: z.literal(true).optional(),
});
export type Mail = z.infer<typeof Mail>;

export const ALL_MAIL = { index: "catalog", partition: "mail" } as const;

export function mailTo(recipient: string): { index: "agenda"; partition: string } {
  return { index: "agenda", partition: `mail#${recipient}` };
}

/** All that was ever sent. */
export const Mails: Table<Mail> = {
  schema: Mail,
  key: (id) => ({ pk: `mail#${id}`, sk: "mail" }),
  id: (mail) => mail.id,
  indexes: ({ id, at, to }) => ({
    catalog: { partition: ALL_MAIL.partition, sort: `${at}#${id}` },
    agenda: { partition: mailTo(to).partition, sort: `${at}#${id}` },
  }),
};

export function inboxPrefix(recipient: string, lowTrust: boolean | undefined): string {
  return `${recipient}/${lowTrust ? "low" : "standard"}/`;
}

/** A copy of what is still unread. Unlike an index, it shows mail that was sent a moment ago. */
export const Unread: Table<Mail> = {
  schema: Mail,
  key: (id) => ({ pk: `inbox#${id.split("/", 1)[0]}`, sk: `unread#${id}` }),
  id: ({ to, lowTrust, at, id }) => `${inboxPrefix(to, lowTrust)}${at}#${id}`,
};
