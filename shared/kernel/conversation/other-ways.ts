import { type Mail, Mails } from "../../ledger/rows/mail.ts";
import { Tasks } from "../../ledger/rows/task.ts";
import type { MailView, NewMail } from "../../protocol/mail.ts";
import type { RetryOptions } from "../../protocol/task.ts";
import { readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadGoal } from "../goal/state.ts";
import { hasNothingToRetry, retryTask } from "../intake/retry.ts";
import { letterOf } from "../mail/letter-of.ts";
import { mailEmployee, viewMail } from "../mail/send.ts";
import type { Requester } from "../org/access/receipts.ts";
import { employeeNamed, loadOrg } from "../org/org.ts";
import { tell } from "./tell.ts";

// A retry's note and mail to a task are messages under other names.

export async function retryOrTell(
  kernel: Kernel,
  id: string,
  options: RetryOptions,
  person: string,
): Promise<undefined | Refusal> {
  const { note: text, ...waivers } = options;
  const state = await loadGoal(readerOf(kernel), id, kernel.clock.now());
  const task = state?.tasks.get(id);
  const isPlain = Object.values(waivers).every((value) => value === undefined);
  if (text === undefined || !isPlain || !state || !task || !hasNothingToRetry(state, task))
    return await retryTask(kernel, id, options, person);
  const told = await tell(kernel, id, { text }, { person });
  return isRefusal(told) ? told : undefined;
}

/** Mail to a task is listed with all other mail, and is in no inbox. */
export async function sendMail(
  kernel: Kernel,
  wanted: NewMail,
  requester: Requester,
): Promise<MailView | Refusal> {
  const reader = readerOf(kernel);
  const { to, text, kind = "reply" } = wanted;
  const isEmployee = employeeNamed(await loadOrg(reader), to) !== undefined;
  if (isEmployee || (await reader.get(Tasks, to)) === undefined)
    return await mailEmployee(kernel, wanted, requester);

  const clears = kind === "reply" ? "hold" : "nothing";
  const told = await tell(kernel, to, { text, clears, mailKind: kind }, requester);
  if (isRefusal(told)) return told;
  const assignee = (await reader.get(Tasks, told.task))?.assignee;
  const mail: Mail = letterOf(told, kind, assignee ?? told.task);
  await transact(kernel, async (command) => {
    if ((await command.get(Mails, mail.id)) === undefined) command.put(Mails, mail);
  });
  return { ...(await viewMail(kernel, mail)), detail: told.detail };
}
