import { type Command, Option } from "commander";
import { readAll } from "../../shared/protocol/client.ts";
import { MailKind, type MailView } from "../../shared/protocol/mail.ts";
import { wholeNumber } from "../arguments.ts";
import { answer } from "../connection.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs } from "../render/table.ts";
import type { Act, Session } from "../session.ts";

export function defineMail(program: Command, act: Act): void {
  const mail = program.command("mail").description("write to employees, and read their mail");
  mail
    .command("send")
    .description("put a letter in an employee's next brief, or answer a held task")
    .argument("<to>", "an employee, or a task")
    .argument("<text>")
    .addOption(
      new Option("--kind <kind>", "(default: reply for a task, or else instruction)").choices(
        MailKind.options,
      ),
    )
    .action(act(send));
  mail
    .command("list")
    .description("list mail, newest first")
    .option("--to <name>", "an employee, or people for what agents wrote to you")
    .option("--limit <count>", "how many", wholeNumber(10_000, 1), 50)
    .action(act(list));
}

function send(
  session: Session,
  to: string,
  text: string,
  { kind }: { kind?: MailKind },
): Promise<undefined> {
  return answer(session, (api) => api.sendMail({ body: { to, text, kind } }), renderLetter);
}

function list(session: Session, { to, limit }: { to?: string; limit: number }): Promise<undefined> {
  return answer(
    session,
    (api) => readAll((cursor) => api.listMail({ query: { to, cursor } }), limit),
    (letters, colors) =>
      paragraphs(...letters.map((letter) => renderLetter(letter, colors))) || "There is no mail.",
  );
}

function renderLetter(letter: MailView, colors: Colors): string {
  const { at, from, to, kind, task, text, unread, lowTrust } = letter;
  const parts = [
    colors.bold(`${oneLine(from)} to ${oneLine(to)}`),
    kind,
    task && `about ${task}`,
    colors.dim(at),
    unread && "unread",
    lowTrust && colors.yellow("low trust"),
  ];
  return `${parts.filter(Boolean).join("  ")}\n${indented(plain(text))}`;
}
