import type { Command } from "commander";
import { type Client, readAll } from "../../shared/protocol/client.ts";
import { isExperimentId } from "../../shared/protocol/experiment.ts";
import { formatUsd } from "../../shared/protocol/money.ts";
import type { BeatView } from "../../shared/protocol/task.ts";
import { parseId } from "../arguments.ts";
import { answer, withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { renderFlaky } from "../render/evidence.ts";
import { renderOrg } from "../render/org.ts";
import { renderReport } from "../render/report.ts";
import { indented, paragraphs } from "../render/table.ts";
import { renderDetails, renderHeadline, renderHold } from "../render/task.ts";
import type { Act, Session } from "../session.ts";
import { showExperiment } from "./experiments.ts";

export function defineInspect(program: Command, act: Act): void {
  const ofTask = (name: string, what = "a goal or a task"): Command =>
    program.command(name).argument("<id>", what, parseId);
  program
    .command("status")
    .description("see what is running, open and lately ended")
    .action(act(status));
  ofTask("show", "a goal, a task or an experiment")
    .description("see one goal, task or experiment")
    .action(act(show));
  ofTask("logs", "a goal, a task or a beat")
    .description("read what its beats printed")
    .action(act(logs));
  ofTask("diff")
    .description("see a task's change, or what has landed for a goal")
    .action(act(diff));
  program
    .command("stuck")
    .description("list the holds, each with the command that clears it")
    .action(act(stuck));
  program
    .command("flaky")
    .description("list the tests that failed, and then passed on the same tree")
    .option("--repo <name>", "only this repository's")
    .action(act(flaky));
  program
    .command("report")
    .description("see the whole org: people, money, approvals, holds, routines and goals")
    .action(act(report));
}

function status(session: Session): Promise<undefined> {
  return answer(session, (api) => api.status({}), renderOrg);
}

function report(session: Session): Promise<undefined> {
  return answer(session, (api) => api.orgReport({}), renderReport);
}

function flaky(session: Session, { repo }: { repo?: string }): Promise<undefined> {
  return answer(
    session,
    async (api) => (await api.listFlaky({ query: { repo } })).items,
    renderFlaky,
  );
}

function show(session: Session, id: string): Promise<undefined> {
  if (isExperimentId(id)) return showExperiment(session, id);
  return answer(session, (api) => api.getTask({ params: { id } }), renderDetails);
}

async function diff(session: Session, id: string): Promise<undefined> {
  const result = await withOrg(session, ({ api }) => api.getDiff({ params: { id } }));
  if (result.diff === "") session.output.notice(`${id} has no change yet.`);
  // Into a file or a pipe it goes unaltered, so that `git apply` can take it.
  session.output.result(result, () => (process.stdout.isTTY ? plain(result.diff) : result.diff));
}

async function stuck(session: Session): Promise<undefined> {
  const tasks = await withOrg(session, ({ api }) =>
    readAll((cursor) => api.stuck({ query: { cursor } })),
  );
  session.output.result(tasks, (colors) => {
    const entries = tasks.map((task) => {
      const headline =
        "routine" in task ? colors.bold(`Routine ${task.id}`) : renderHeadline(task, colors);
      return task.hold && `${headline}\n${indented(renderHold(task.hold, colors))}`;
    });
    return paragraphs(...entries) || "Nothing is held.";
  });
}

type BeatLog = BeatView & { log: string };

async function logs(session: Session, id: string): Promise<undefined> {
  const beats = await withOrg(session, ({ api }) => readLogs(api, id));
  session.output.result(
    beats,
    (colors) =>
      paragraphs(...beats.map((beat) => renderLog(beat, colors))) || `${id} has had no beat yet.`,
  );
}

async function readLogs(api: Client, id: string): Promise<BeatLog[]> {
  const [task = id, epoch] = id.split("_");
  const all = await readAll((cursor) => api.listBeats({ params: { id: task }, query: { cursor } }));
  const beats = epoch === undefined ? all : all.filter((beat) => beat.id === id);
  if (epoch !== undefined && beats.length === 0) {
    throw new UsageError(
      `There is no beat "${id}". \`downbeat logs ${task}\` shows all of that task's.`,
    );
  }
  const logged: BeatLog[] = [];
  for (const beat of beats.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))) {
    const chunks = await readAll((cursor) =>
      api.getLog({ params: { id: beat.id }, query: { cursor } }),
    );
    logged.push({ ...beat, log: chunks.join("") });
  }
  return logged;
}

function renderLog(
  { id, kind, employee, outcome, spentUsd, log }: BeatLog,
  colors: Colors,
): string {
  const who = employee === null ? "" : ` by ${oneLine(employee)}`;
  const heading = `── ${id}: ${kind}${who}, ${outcome ?? "running"}, ${formatUsd(spentUsd)}`;
  return `${colors.bold(heading)}\n${plain(log)}`.trimEnd();
}
