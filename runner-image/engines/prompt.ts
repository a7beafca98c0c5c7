import type { BriefFacts, ChildOutcome, Scenario } from "../../shared/protocol/brief.ts";
import type { Commands } from "../../shared/protocol/org.ts";
import { type AgentOrder, type CommandRun, describeExit } from "../../shared/protocol/runner.ts";
import lowTrust from "./notices/low-trust.md";

/** What the runner found out for itself, before the agent starts. */
export interface Findings {
  /** The commit that the work in the checkout is measured against. */
  base: string;
  diff?: string;
  runs?: CommandRun[];
  notices?: string[];
}

export interface Surroundings extends Findings {
  commands: Commands;
  repositoryInstructions: string[];
  nestedInstructions: string[];
}

/**
 * The whole brief as text. What is the same for many beats comes first, where a cache can keep it.
 */
export function composePrompt({ instructions, facts }: AgentOrder, around: Surroundings): string {
  const { runs = [], notices = [], diff } = around;
  return [
    instructions,
    section("The repository's own instructions", [
      ...around.repositoryInstructions.map(quoted("instructions")),
      ...list("Before you work in one of these folders, read its own:", around.nestedInstructions),
    ]),
    section("The repository", describeRepository(around)),
    section("The goal", [quoted("goal")(facts.goal.intent)]),
    section("The task", describeTask(facts)),
    section("Your team", describeDelegation(facts)),
    section("Outcomes of the tasks", (facts.children ?? []).map(describeChild)),
    section("Hidden scenarios", (facts.scenarios ?? []).map(describeScenario)),
    section("Commands that were run", runs.map(describeRun)),
    section("The change", diff === undefined ? [] : [quoted("diff")(diff)]),
    section("Notes, oldest first", facts.notes.map(quoted("note"))),
    section("Before you start", [
      ...notices,
      ...(facts.trust === "standard" ? [] : [lowTrust.trim()]),
    ]),
  ]
    .filter((part) => part !== "")
    .join("\n\n");
}

function section(title: string, parts: string[]): string {
  return parts.length === 0 ? "" : [`## ${title}`, ...parts].join("\n\n");
}

/** Sets a text apart, in a way that the text cannot end early. */
function quoted(tag: string): (text: string) => string {
  return (text) => `<${tag}>\n${text.trimEnd().replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
}

function list(title: string, items: string[]): string[] {
  return items.length === 0 ? [] : [[title, ...items].join("\n- ")];
}

function describeRepository({ commands, base }: Surroundings): string[] {
  const lines = [
    `Setup command: ${commands.setup ?? "none"}`,
    `Test command: ${commands.test ?? "none"}`,
    `Base commit: ${base}`,
  ];
  return [lines.join("\n")];
}

function describeTask({ kind, task, goal }: BriefFacts): string[] {
  if (kind === "plan" || kind === "integrate") return [];
  const isGoal = task.id === goal.id;
  return [
    `Label: ${task.label}\nAttempt: ${task.attempt}`,
    isGoal ? "The task is the whole goal." : quoted("task")(task.intent),
    ...list("Acceptance criteria:", task.criteria),
    ...list("Expected paths:", task.paths),
  ];
}

function describeDelegation({ delegation }: BriefFacts): string[] {
  if (delegation === undefined) return [];
  const { team, maxTasks, roundsLeft } = delegation;
  return [
    `Engineers: ${team.join(", ")}\nMost tasks at once: ${maxTasks}\nRounds left for adding tasks: ${roundsLeft}`,
  ];
}

function describeChild({ label, status, attempts, intent, summary }: ChildOutcome): string {
  const heading = `### ${label}: ${status} (attempts: ${attempts})`;
  return [heading, quoted("task")(intent), quoted("outcome")(summary)].join("\n");
}

function describeScenario({ id, given, when, then, check }: Scenario): string {
  const lines = [`### ${id}`, `Given: ${given}`, `When: ${when}`, `Then: ${then}`];
  return [...lines, check === undefined ? "It has no check." : quoted("check")(check)].join("\n");
}

function describeRun(run: CommandRun): string {
  return `### ${run.name} ${describeExit(run)}\n${quoted("output")(run.output)}`;
}
