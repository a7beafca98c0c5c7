import { ALL_MAIL, type Mail, Mails, mailTo, Unread } from "../../ledger/rows/mail.ts";
import { Messages, messageId } from "../../ledger/rows/message.ts";
import type { MailView, NewMail } from "../../protocol/mail.ts";
import { firstLine } from "../../protocol/text.ts";
import { newest, type Page, type Paging, pageOfIndex } from "../core/paging.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { viewMessages } from "../messages/list.ts";
import { type Requester, redeemKey } from "../org/access/receipts.ts";
import { announce } from "../org/announce.ts";
import { unknownEmployee } from "../org/chart.ts";
import { employeeNamed, loadOrg } from "../org/org.ts";
import { post } from "./inbox.ts";

/** Sends a person's mail to an employee. */
export async function mailEmployee(
  ports: Ports,
  wanted: NewMail,
  requester: Requester,
): Promise<MailView | Refusal> {
  const { to, text, kind = "instruction" } = wanted;
  const org = await loadOrg(readerOf(ports));
  if (employeeNamed(org, to) === undefined) return unknownEmployee(to, org.employees);

  const id = `m${ports.random.text(11)}`;
  const at = new Date(ports.clock.now()).toISOString();
  const letter = { id, at, from: requester.person, byAgent: false, to, kind, text };
  const mail = await transact(ports, async (command) => {
    const earlier = await redeemKey(command, requester, "mail", wanted, id);
    if (isRefusal(earlier)) return earlier;
    const known = await command.get(Mails, earlier ?? id);
    if (known !== undefined) return known;
    post(command, letter);
    announce(command, "mail.sent", to, `${letter.from} (${kind}): ${firstLine(text)}`);
    return letter;
  });
  return isRefusal(mail) ? mail : await viewMail(ports, mail);
}

export function listMail(ports: Ports, query: Paging & { to?: string }): Promise<Page<MailView>> {
  const list = query.to ? mailTo(query.to) : ALL_MAIL;
  return pageOfIndex(ports, Mails, newest(list, query), (mail) => viewMail(ports, mail));
}

export async function viewMail(ports: Ports, { message, ...mail }: Mail): Promise<MailView> {
  const reader = readerOf(ports);
  const { task = "" } = mail;
  const told = message && (await reader.get(Messages, messageId({ task, number: message })));
  if (!told) return { ...mail, unread: (await reader.get(Unread, Unread.id(mail))) !== undefined };
  const [view] = await viewMessages(ports, [told]);
  return { ...mail, unread: view?.readBy.length === 0 };
}
