import { type Command, Option } from "commander";
import { readAll } from "../../shared/protocol/client.ts";
import { type MemoryRecord, MemoryScope } from "../../shared/protocol/memory.ts";
import { wholeNumber } from "../arguments.ts";
import { answer } from "../connection.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs } from "../render/table.ts";
import type { Act, Session } from "../session.ts";

export function defineMemory(program: Command, act: Act): void {
  const memory = program.command("memory").description("see and add what briefs recall");
  const scope = (description: string): Option =>
    new Option("--scope <scope>", description).choices(MemoryScope.options);
  memory
    .command("list")
    .description("list memory records, newest first")
    .addOption(scope("only this one"))
    .option("--employee <name>", "only this author's")
    .option("--limit <count>", "how many", wholeNumber(10_000, 1), 50)
    .action(act(list));
  memory
    .command("add")
    .description("add a record of your own")
    .argument("<text>")
    .addOption(scope("who may read it (default: company)"))
    .option("--owner <name>", "the employee, the repository, or the team's manager")
    .action(act(add));
}

function list(
  session: Session,
  { scope, employee: author, limit }: { scope?: MemoryScope; employee?: string; limit: number },
): Promise<undefined> {
  return answer(
    session,
    (api) => readAll((cursor) => api.listMemory({ query: { scope, author, cursor } }), limit),
    (records, colors) =>
      paragraphs(...records.map((one) => renderRecord(one, colors))) || "There is no record.",
  );
}

function add(
  session: Session,
  text: string,
  { scope, owner }: { scope?: MemoryScope; owner?: string },
): Promise<undefined> {
  return answer(session, (api) => api.addMemory({ body: { text, scope, owner } }), renderRecord);
}

function renderRecord(record: MemoryRecord, colors: Colors): string {
  const { at, author, scope, owner, task, text } = record;
  const heading = [
    colors.bold(oneLine(author)),
    oneLine(`${scope} ${owner}`),
    task,
    colors.dim(at),
  ];
  return `${heading.filter(Boolean).join("  ")}\n${indented(plain(text))}`;
}
