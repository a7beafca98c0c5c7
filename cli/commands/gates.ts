import { type Command, Option } from "commander";
import { Gate } from "../../shared/protocol/approvals.ts";
import { describeObligation, OBLIGATION_FORMS } from "../../shared/protocol/done.ts";
import type { DoneView } from "../../shared/protocol/task.ts";
import { collect, parseId } from "../arguments.ts";
import { answer } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { type Colors, oneLine } from "../output.ts";
import { paragraphs } from "../render/table.ts";
import type { Act, Session } from "../session.ts";
import { unblock } from "./steer.ts";

export function defineGates(program: Command, act: Act): void {
  program
    .command("gate")
    .description("make work wait for a person")
    .command("open")
    .description("make a goal or a task wait for an approval")
    .argument("<id>", "a goal or a task", parseId)
    .addOption(new Option("--kind <gate>", "where (default: start)").choices(Gate.options))
    .option("--approver <person>", "only these may decide; repeatable", collect)
    .option("--reason <text>", "shown to whoever decides")
    .action(act(open));

  const dod = program.command("dod").description("see and change a definition of done");
  dod
    .command("show")
    .description("list what must hold before a task is done")
    .argument("<id>", "a goal or a task", parseId)
    .action(act(show));
  dod
    .command("revise")
    .description(`change it. An obligation is ${OBLIGATION_FORMS}`)
    .argument("<id>", "a goal or a task", parseId)
    .option("--add <obligation>", "applies at once; repeatable", collect)
    .option("--remove <obligation>", "waits for an approval; repeatable", collect)
    .action(act(revise));
}

function open(
  session: Session,
  id: string,
  { kind, approver, reason }: { kind?: Gate; approver?: string[]; reason?: string },
): Promise<undefined> {
  const body = { gate: kind, approvers: approver, reason };
  return unblock(session, (api) => api.openGate({ params: { id }, body }));
}

function show(session: Session, id: string): Promise<undefined> {
  return answer(session, (api) => api.getDone({ params: { id } }), renderDone);
}

function revise(
  session: Session,
  id: string,
  { add, remove }: { add?: string[]; remove?: string[] },
): Promise<undefined> {
  if (!add && !remove) throw new UsageError("Say what changes, with --add or --remove.");
  const body = { add, remove };
  return answer(session, (api) => api.reviseDone({ params: { id }, body }), renderDone);
}

function renderDone({ obligations, pending }: DoneView, colors: Colors): string {
  const leaving = pending?.remove.map(describeObligation) ?? [];
  const lines = obligations
    .map(describeObligation)
    .map((text) => `- ${oneLine(text)}${leaving.includes(text) ? colors.yellow(" (to go)") : ""}`);
  return paragraphs(
    lines.join("\n") || "It has no obligation.",
    pending && `All stay in force until: ${colors.bold(`downbeat approve ${pending.approval}`)}`,
  );
}
