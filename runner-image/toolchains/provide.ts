import { join } from "node:path";
import type { Assignment } from "../../shared/protocol/runner.ts";
import { type CommandRun, describeExit, isGreen } from "../../shared/protocol/suite.ts";
import { clipMiddle } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import type { BeatContext } from "../beats/context.ts";
import { readInside } from "../process/read-inside.ts";
import { findNeeds, type Needs } from "./needs.ts";
import { UnreadablePin } from "./pins.ts";
import { satisfies } from "./versions.ts";
import { ANSWER_FILE, Answer, type Order, TOOLCHAINS_FOLDER, type Want } from "./want.ts";

const TIMEOUT_SECONDS = 900;
/** Every runner has this, or a later one. */
const LEAST_NODE = "20.20.0";
const SHOWN_CHARACTERS = 4000;
const MAX_ANSWER_BYTES = 200_000;
export const ADVICE =
  "Install it on the machine or in the image, or allow its host. See docs/toolchains.md.";

export interface ToolContext extends Pick<BeatContext, "mirror" | "sandbox" | "redactor"> {
  assignment: Pick<Assignment, "commands" | "suite" | "services">;
}

export interface Provision {
  tools: (Want & Answer["tools"][number])[];
  /** What the step printed, which names any host that was refused. */
  output: string;
}

export async function needsOf({ assignment, mirror }: ToolContext, commit: string): Promise<Needs> {
  const { commands, suite, services } = assignment;
  const more = [...suite, ...services].map(({ command }) => command);
  return await findNeeds(await mirror.tree(commit), commands, more);
}

/** A tool that the commands need and that cannot be had. */
interface Lack {
  text: string;
  /** The red setup that it amounts to. Absent if setup may have its own way to get the tool. */
  run?: CommandRun;
}

/** Gives the sandbox the tools of the commit that is checked out. */
export async function provideTools(
  context: BeatContext,
  commit: string,
): Promise<Lack | undefined> {
  const startedAt = performance.now();
  const lack = await provide(context, commit);
  if (lack === undefined) return undefined;
  const text = clipMiddle(`[downbeat] ${lack.text}`, SHOWN_CHARACTERS);
  if (!lack.stops) return { text };
  const seconds = (performance.now() - startedAt) / 1000;
  const command = context.assignment.commands.setup ?? "(the repository's toolchains)";
  const run = { name: "setup", command, exitCode: 1, timedOut: false, seconds, output: text };
  return { text, run };
}

/** Whether anything may have to be installed for a commit. */
export async function hasWants(context: BeatContext, commit: string): Promise<boolean> {
  return typeof (await findOrder(context, commit)) === "object";
}

/** Nothing if every runner will do. A text says which version file cannot be read. */
async function findOrder(
  context: BeatContext,
  commit: string,
): Promise<Needs | string | undefined> {
  if (runsNoCode(context.assignment)) return undefined;
  try {
    const needs = await needsOf(context, commit);
    const isMet = (want: Want): boolean =>
      want.tool === "node" &&
      /^(>=|$)/.test(want.version ?? "") &&
      satisfies(want, LEAST_NODE) === true;
    return needs.wants.every(isMet) ? undefined : needs;
  } catch (error) {
    if (error instanceof UnreadablePin) return error.message;
    throw error;
  }
}

async function provide(
  context: BeatContext,
  commit: string,
): Promise<{ text: string; stops: boolean } | undefined> {
  context.sandbox.useTools(undefined);
  const needs = await findOrder(context, commit);
  if (needs === undefined) return undefined;
  const provision = typeof needs === "string" ? needs : await runProvision(context, needs);
  if (typeof provision === "string") return { text: provision, stops: true };
  for (const { detail } of provision.tools) context.log.note(detail);
  const lacking = provision.tools.filter(({ isMet, isNeeded }) => isNeeded && !isMet);
  if (lacking.length === 0) return undefined;
  const text = [...lacking.map(({ detail }) => detail), ADVICE, provision.output].join("\n").trim();
  return { text, stops: lacking.some(({ file }) => file !== undefined) };
}

/** As when a document is judged. */
function runsNoCode({ job, commands, suite }: Assignment): boolean {
  return job.kind === "verify" && !commands.setup && suite.length + job.scenarios.length === 0;
}

/** Runs the version managers, in the sandbox and without `setupEnv`. A text says why it broke off. */
export async function runProvision(
  { sandbox, redactor }: ToolContext,
  { wants, project }: Needs,
): Promise<Provision | string> {
  const { volume } = sandbox;
  const { home, exchange } = volume.paths;
  const order: Order = {
    wants,
    project,
    folder: join(home, TOOLCHAINS_FOLDER),
    answer: join(exchange, ANSWER_FILE),
  };
  await volume.clearExchange();
  const argv = [...sandbox.program("toolchains.js"), JSON.stringify(order)];
  const run = await sandbox.run(argv, { timeoutSeconds: TIMEOUT_SECONDS, isSetup: true });
  const text = String(await readInside(exchange, ANSWER_FILE, MAX_ANSWER_BYTES));
  const answer = Answer.safeParse(parseJson(text)).data;
  if (!isGreen(run) || answer?.tools.length !== wants.length) {
    return `The step that provides the repository's tools ${describeExit(run)}.\n${run.output}`;
  }
  const { path, env } = answer;
  if (path.length > 0 || Object.keys(env).length > 0) sandbox.useTools({ path, env });
  const tools = answer.tools.map(({ isMet, detail }, at) => ({
    ...(wants[at] as Want),
    isMet,
    detail: redactor.redact(detail),
  }));
  return { tools, output: run.output.trim() };
}
