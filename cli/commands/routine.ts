import { type Command, Option } from "commander";
import { readAll } from "../../shared/protocol/client.ts";
import { Missed, Overlap } from "../../shared/protocol/routine.ts";
import { Priority } from "../../shared/protocol/task.ts";
import { Trust } from "../../shared/protocol/trust.ts";
import {
  type Assignments,
  collect,
  parseAssignment,
  parseName,
  parseUsd,
  wholeNumber,
} from "../arguments.ts";
import { answer } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { describeFiring, renderHistory, renderRoutine, renderRoutines } from "../render/routine.ts";
import type { Act, Session } from "../session.ts";

const SCHEDULES = {
  cron: ["<expression>", 'five Unix fields, such as "0 9 * * mon"'],
  every: ["<interval>", "such as 15m or 2h"],
  hourly: ["[minute]", "at this minute (default: 0)"],
  daily: ["<time>", "such as 09:00"],
  weekdays: ["<time>", "Monday to Friday"],
  weekly: ["<day@time>", "such as mon@09:00"],
  monthly: ["<day@time>", "such as 1@09:00, or last@09:00"],
};

type ScheduleFlag = keyof typeof SCHEDULES;

interface TermOptions extends Partial<Record<ScheduleFlag, string | true>> {
  timezone?: string;
  overlap?: Overlap;
  missed?: Missed;
  env?: Assignments;
  repo?: string;
  base?: string;
  priority?: Priority;
  budget?: number;
  trust?: Trust;
}

interface AddOptions extends TermOptions {
  id?: string;
  employee: string;
  intent: string;
}

interface ReviseOptions extends TermOptions {
  employee?: string;
  intent?: string;
  unsetEnv?: string[];
}

export function defineRoutine(program: Command, act: Act): void {
  const routine = program.command("routine").description("submit a goal on a schedule");
  const ofOne = (name: string, description: string): Command =>
    routine.command(name).description(description).argument("<id>", "the routine", parseName);
  withTerms(routine.command("add"), true)
    .description("add a routine")
    .option("--id <id>", "a name for it")
    .action(act(add));
  routine.command("list").description("list the routines").action(act(list));
  ofOne("show", "see a routine, with its revisions and firings").action(act(show));
  withTerms(ofOne("revise", "change a routine, as a new revision"), false)
    .option("--unset-env <name>", "remove a variable; repeatable", collect)
    .action(act(revise));
  ofOne("restore", "copy an old revision to the head")
    .argument("<revision>", "a number from `routine show`", wholeNumber(1_000_000, 1))
    .action(act(restore));
  ofOne("pause", "stop its firings").action(act(pause));
  ofOne("resume", "fire again, from its next instant").action(act(resume));
  ofOne("fire", "fire it now, under its overlap policy").action(act(fire));
  ofOne("remove", "delete it; its open goals go on").action(act(remove));
}

function withTerms(command: Command, isNew: boolean): Command {
  const needed = (flags: string, description: string): Option =>
    new Option(flags, description).makeOptionMandatory(isNew);
  const choice = (flags: string, description: string, options: string[]): Option =>
    new Option(flags, description).choices(options);
  command
    .addOption(needed("--employee <name>", "who gets its goals"))
    .addOption(needed("--intent <text>", "{{date}}, {{time}} and {{datetime}} are filled in"));
  for (const [name, [argument, description]] of Object.entries(SCHEDULES)) {
    const others = Object.keys(SCHEDULES).filter((other) => other !== name);
    command.addOption(new Option(`--${name} ${argument}`, description).conflicts(others));
  }
  return command
    .option("--timezone <zone>", "such as Europe/Paris; at first UTC")
    .addOption(choice("--overlap <policy>", "while a firing is unfinished", Overlap.options))
    .addOption(choice("--missed <policy>", "for instants long past", Missed.options))
    .option("--env <NAME=value>", "for its agents; a secret by reference", parseAssignment)
    .option("--repo <name>", "the repository, if the org has several")
    .option("--base <revision>", "where its goals start")
    .addOption(choice("--priority <priority>", "of its goals", Priority.options))
    .option("--budget <usd>", "the cap on each of its goals", parseUsd)
    .addOption(choice("--trust <posture>", "of its goals", Trust.options));
}

function scheduleIn(options: TermOptions): string | undefined {
  const flag = (Object.keys(SCHEDULES) as ScheduleFlag[]).find((name) => name in options);
  return flag && `${flag} ${options[flag] === true ? "" : options[flag]}`;
}

function termsIn(options: TermOptions): Omit<TermOptions, "budget"> & { budgetUsd?: number } {
  const { timezone, overlap, missed, env, repo, base, priority, budget, trust } = options;
  return { timezone, overlap, missed, env, repo, base, priority, budgetUsd: budget, trust };
}

function add(session: Session, options: AddOptions): Promise<undefined> {
  const { id, employee, intent } = options;
  const schedule = scheduleIn(options);
  if (schedule === undefined) {
    const flags = Object.keys(SCHEDULES).map((name) => `--${name}`);
    throw new UsageError(`Say when it fires, with one of ${flags.join(", ")}.`);
  }
  const body = { ...termsIn(options), id, employee, intent, schedule };
  return answer(session, (api) => api.addRoutine({ body }), renderRoutine);
}

function revise(session: Session, id: string, options: ReviseOptions): Promise<undefined> {
  const { employee, intent, unsetEnv } = options;
  const unset = unsetEnv && Object.fromEntries(unsetEnv.map((name) => [name, null]));
  const env = (unset || options.env) && { ...unset, ...options.env };
  const body = { ...termsIn(options), employee, intent, schedule: scheduleIn(options), env };
  if (Object.values(body).every((value) => value === undefined)) {
    throw new UsageError("Say what changes. `downbeat routine revise --help` lists the flags.");
  }
  return answer(session, (api) => api.reviseRoutine({ params: { id }, body }), renderRoutine);
}

function list(session: Session): Promise<undefined> {
  return answer(
    session,
    (api) => readAll((cursor) => api.listRoutines({ query: { cursor } })),
    (routines, colors) => renderRoutines(routines, colors) || "There is no routine.",
  );
}

function show(session: Session, id: string): Promise<undefined> {
  return answer(session, (api) => api.getRoutine({ params: { id } }), renderHistory);
}

function restore(session: Session, id: string, revision: number): Promise<undefined> {
  const request = { params: { id }, body: { revision } };
  return answer(session, (api) => api.restoreRoutine(request), renderRoutine);
}

function pause(session: Session, id: string): Promise<undefined> {
  return answer(session, (api) => api.pauseRoutine({ params: { id } }), renderRoutine);
}

function resume(session: Session, id: string): Promise<undefined> {
  return answer(session, (api) => api.resumeRoutine({ params: { id } }), renderRoutine);
}

function fire(session: Session, id: string): Promise<undefined> {
  return answer(session, (api) => api.fireRoutine({ params: { id } }), describeFiring);
}

function remove(session: Session, id: string): Promise<undefined> {
  return answer(
    session,
    (api) => api.removeRoutine({ params: { id } }),
    () => `Removed ${id}.`,
  );
}
