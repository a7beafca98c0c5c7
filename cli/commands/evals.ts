import { resolve } from "node:path";
import type { Command } from "commander";
import { readAll } from "../../shared/protocol/client.ts";
import type { CaseSummary } from "../../shared/protocol/eval-case.ts";
import { clip } from "../../shared/protocol/text.ts";
import { collect, parseId, parseName, wholeNumber } from "../arguments.ts";
import { readCheckFiles } from "../check-files.ts";
import { answer } from "../connection.ts";
import { readIntent } from "../decode.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs, table, titled } from "../render/table.ts";
import type { Act, Session } from "../session.ts";

interface AddOptions {
  check?: string[];
  checkFiles?: string;
  goal?: string;
  repo?: string;
  base?: string;
  assignee?: string;
}

export function defineEvals(program: Command, act: Act): void {
  const evals = program.command("evals").description("see and add the cases that grade a harness");
  evals
    .command("list")
    .description("list the cases, newest first")
    .option("--limit <count>", "how many", wholeNumber(10_000, 1), 100)
    .action(act(list));
  evals
    .command("add")
    .description("add a case: a goal, where it starts, and a check of its result")
    .argument("[intent]", "the goal; - reads it from standard input")
    .requiredOption("--check <command>", "exits 0 only if the goal is met; repeatable", collect)
    .option("--check-files <folder>", "copied over the checkout before the check")
    .option(
      "--goal <id>",
      "take the intent, the repository and the base from this past goal",
      parseId,
    )
    .option("--repo <name>", "the repository, if the org has several")
    .option("--base <revision>", "where to start (default: the commit that is checked out)")
    .option("--assignee <name>", "who is given it (default: lead)")
    .action(act(add));
  evals
    .command("show")
    .description("show a case, with its check")
    .argument("<id>", "a case", parseName)
    .action(act(show));
  evals
    .command("remove")
    .description("remove a case")
    .argument("<id>", "a case", parseName)
    .action(act(remove));
}

function list(session: Session, { limit }: { limit: number }): Promise<undefined> {
  const none =
    "There are no cases. Planned goals with hidden checks become cases, and `downbeat evals add` adds one.";
  return answer(
    session,
    (api) => readAll((cursor) => api.listCases({ query: { cursor } }), limit),
    (cases, colors) => table(cases.map((one) => caseRow(one, colors))) || none,
  );
}

async function add(
  session: Session,
  text: string | undefined,
  options: AddOptions,
): Promise<undefined> {
  const { check: commands = [], checkFiles, goal, repo, base, assignee } = options;
  const intent = text && (await readIntent(text));
  const files =
    checkFiles === undefined
      ? {}
      : await readCheckFiles(resolve(session.cwd, checkFiles), checkFiles);
  return await answer(
    session,
    (api) =>
      api.addCase({ body: { intent, goal, repo, base, assignee, check: { commands, files } } }),
    (added, colors) => table([caseRow(added, colors)]),
  );
}

function show(session: Session, id: string): Promise<undefined> {
  return answer(
    session,
    (api) => api.getCase({ params: { id } }),
    (one, colors) =>
      paragraphs(
        table([caseRow(one, colors)]),
        indented(plain(one.intent)),
        titled("Check", plain(one.check.commands.join("\n")), colors),
        titled("Its files", plain(Object.keys(one.check.files).join("\n")), colors),
      ),
  );
}

function remove(session: Session, id: string): Promise<undefined> {
  return answer(
    session,
    async (api) => ({ id, ...(await api.removeCase({ params: { id } })) }),
    () => `Removed ${id}.`,
  );
}

function caseRow(
  { id, repo, base, goal, addedBy, title, setAside }: CaseSummary,
  colors: Colors,
): string[] {
  return [
    colors.bold(id),
    oneLine(`${repo} at ${base.slice(0, 10)}`),
    colors.dim(oneLine(addedBy === undefined ? `from ${goal}` : `by ${addedBy}`)),
    clip(oneLine(title), 60),
    setAside === undefined ? "" : colors.yellow(oneLine(`set aside: ${setAside}`)),
  ];
}
