import type { Command } from "commander";
import { goalOf } from "../../shared/ledger/ids.ts";
import { collect, parseId, parseUsd } from "../arguments.ts";
import { readAttachments } from "../attachments.ts";
import { readIntent } from "../decode.ts";
import { plain } from "../output.ts";
import type { Actions, OrgSession } from "../session.ts";
import { renderSteered } from "./steer.ts";

interface Flags {
  attach?: string[];
  question?: string;
  budget?: number;
  key?: string;
}

export function defineTell(program: Command, { inOrg }: Actions): void {
  program
    .command("tell")
    .description("say something to a goal or a task: steer it, answer it, or follow it up")
    .argument("<id>", "a goal or a task, in any state", parseId)
    .argument("<text>", "what to say, or - to read it from standard input")
    .option("--attach <file>", "a picture to go with it; repeatable", collect)
    .option("--question <id>", "answer only this question, from `hold.question`")
    .option("--budget <usd>", "the cap of the linked goal, if the goal is done", parseUsd)
    .option("--key <key>", "makes it safe to repeat: the same key sends it once")
    .action(inOrg(tell));
}

async function tell(org: OrgSession, id: string, given: string, flags: Flags): Promise<undefined> {
  const { attach, question, budget: budgetUsd, key: idempotencyKey } = flags;
  const text = await readIntent(given);
  const attachments = attach && (await readAttachments(attach, org.cwd));
  const body = { text, attachments, question, budgetUsd };
  const told = await org.api.tell({ params: { id }, body, idempotencyKey });
  const goal = await org.api.getTask({ params: { id: goalOf(told.became ?? told.task) } });
  org.output.result(told, (colors) => `${plain(told.detail)}\n${renderSteered(goal, org, colors)}`);
}
