import { resolve } from "node:path";
import type { Command } from "commander";
import { type Client, listAll } from "../../shared/protocol/client.ts";
import type { CaseSummary, CaseView, NewCase } from "../../shared/protocol/eval-case.ts";
import { clip } from "../../shared/protocol/text.ts";
import { collect, parseId, parseName, wholeNumber } from "../arguments.ts";
import { readCheckFiles } from "../check-files.ts";
import { answer, withOrg } from "../connection.ts";
import { readIntent } from "../decode.ts";
import { UsageError } from "../errors.ts";
import { type HistoryOptions, withHistoryOptions } from "../history/options.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { indented, paragraphs, table, titled } from "../render/table.ts";
import type { Actions, Session } from "../session.ts";

interface AddOptions extends Omit<NewCase, "intent" | "check">, Partial<HistoryOptions> {
  check?: string[];
  checkFiles?: string;
}

export function defineEvals(program: Command, { act, ask }: Actions): void {
  const evals = program.command("evals").description("see and add the cases that grade a harness");
  evals
    .command("list")
    .description("list the cases, newest first")
    .option("--limit <count>", "how many", wholeNumber(10_000, 1), 100)
    .action(
      ask((api, { limit }: { limit: number }) => listAll(api.listCases, {}, limit), renderCases),
    );
  const adding = evals
    .command("add")
    .description("add a case: a goal, where it starts, and a check of its result")
    .argument("[intent]", "the goal; - reads it from standard input")
    .option("--check <command>", "exits 0 only if the goal is met; repeatable", collect)
    .option("--check-files <folder>", "copied over the checkout before the check")
    .option(
      "--goal <id>",
      "take the intent, the repository and the base from this past goal",
      parseId,
    )
    .option("--repo <name>", "the repository, if the org has several")
    .option("--base <revision>", "where to start (default: the commit that is checked out)")
    .option("--assignee <name>", "who is given it (default: lead)");
  withHistoryOptions(
    adding,
    "instead, add each of the last commits whose own tests fail before it and pass after",
    ["check", "checkFiles", "goal", "base"],
  ).action(act(add));
  evals
    .command("show")
    .description("show a case, with its check")
    .argument("<id>", "a case", parseName)
    .action(ask((api, id: string) => api.getCase({ params: { id } }), renderCase));
  evals
    .command("remove")
    .description("remove a case")
    .argument("<id>", "a case", parseName)
    .action(ask(remove, ({ id }) => `Removed ${id}.`));
}

function renderCases(cases: CaseSummary[], colors: Colors): string {
  const none =
    "There are no cases. Planned goals with hidden checks become cases, and `downbeat evals add` adds one.";
  return table(cases.map((one) => caseRow(one, colors))) || none;
}

async function add(
  session: Session,
  text: string | undefined,
  options: AddOptions,
): Promise<number | undefined> {
  const { check: commands, checkFiles, goal, repo, base, assignee, history } = options;
  if (history !== undefined) {
    if (text !== undefined)
      throw new UsageError("With --history, each goal is a commit's message. Give no other.");
    const { addHistoryCases } = await import("../history/cases.ts");
    return await withOrg(session, (org) => addHistoryCases(org, { ...options, history }));
  }
  if (commands === undefined)
    throw new UsageError("A case needs a check. Give --check <command>, or --history <count>.");
  const intent = text && (await readIntent(text));
  const files =
    checkFiles === undefined
      ? {}
      : await readCheckFiles(resolve(session.cwd, checkFiles), checkFiles);
  const body = { intent, goal, repo, base, assignee, check: { commands, files } };
  return await answer(
    session,
    (api) => api.addCase({ body }),
    (added, colors) => renderCases([added], colors),
  );
}

function renderCase(one: CaseView, colors: Colors): string {
  return paragraphs(
    table([caseRow(one, colors)]),
    indented(plain(one.intent)),
    titled("Check", plain(one.check.commands.join("\n")), colors),
    titled("Its files", plain(Object.keys(one.check.files).join("\n")), colors),
  );
}

async function remove(api: Client, id: string): Promise<{ id: string }> {
  return { id, ...(await api.removeCase({ params: { id } })) };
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
