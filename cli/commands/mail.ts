import type { Command } from "commander";
import { type Client, listAll } from "../../shared/protocol/client.ts";
import { MailKind, type MailView } from "../../shared/protocol/mail.ts";
import { choice, wholeNumber } from "../arguments.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { eachOf, indented } from "../render/table.ts";
import type { Actions } from "../session.ts";

export function defineMail(program: Command, { ask }: Actions): void {
  const mail = program.command("mail").description("write to employees, and read their mail");
  mail
    .command("send")
    .description("put a letter in an employee's next brief, or `tell` a task")
    .argument("<to>", "an employee, or a task")
    .argument("<text>")
    .addOption(
      choice("--kind <kind>", "(default: reply for a task, or else instruction)", MailKind.options),
    )
    .action(ask(send, renderLetter));
  mail
    .command("list")
    .description("list mail, newest first")
    .option("--to <name>", "an employee, or people for what agents wrote to you")
    .option("--limit <count>", "how many", wholeNumber(10_000, 1), 50)
    .action(ask(list, eachOf(renderLetter, "There is no mail.")));
}

function send(
  api: Client,
  to: string,
  text: string,
  flags: { kind?: MailKind },
): Promise<MailView> {
  return api.sendMail({ body: { to, text, kind: flags.kind } });
}

function list(api: Client, { to, limit }: { to?: string; limit: number }): Promise<MailView[]> {
  return listAll(api.listMail, { to }, limit);
}

function renderLetter(letter: MailView, colors: Colors): string {
  const { at, from, to, kind, task, text, unread, lowTrust, detail } = letter;
  const parts = [
    colors.bold(`${oneLine(from)} to ${oneLine(to)}`),
    kind,
    task && `about ${task}`,
    colors.dim(at),
    unread && "unread",
    lowTrust && colors.yellow("low trust"),
  ];
  const lines = [parts.filter(Boolean).join("  "), indented(plain(text)), detail && plain(detail)];
  return lines.filter(Boolean).join("\n");
}
