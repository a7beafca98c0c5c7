import type { Obligation } from "../protocol/done.ts";
import type { Employee } from "../protocol/org.ts";
import { Role, type RoleInput } from "../protocol/role.ts";
import analyst from "./harness/analyst.md";
import pm from "./harness/pm.md";

const DEFINITIONS: RoleInput[] = [
  {
    name: "manager",
    description: "Splits a large piece of work among a team of their own",
    duty: "manage",
    tier: "strong",
    beatBudgetUsd: 5,
    remembers: "team",
  },
  { name: "engineer", description: "Changes the code" },
  {
    name: "reviewer",
    description: "Judges others' work",
    duty: "review",
    tier: "strong",
    beatBudgetUsd: 5,
    remembers: "private",
  },
  {
    name: "pm",
    description: "Writes a specification for others to build from, and changes no code",
    outcome: "doc",
    beatBudgetUsd: 5,
    prompt: pm,
  },
  {
    name: "analyst",
    description: "Answers a question about the code with evidence, and changes none of it",
    outcome: "finding",
    beatBudgetUsd: 5,
    prompt: analyst,
  },
  {
    name: "librarian",
    description: "Turns a goal's repairs and failures into lessons",
    duty: "learn",
    tier: "fast",
    beatBudgetUsd: 1,
  },
  {
    name: "evolver",
    description: "Proposes changes to the harness",
    duty: "evolve",
    tier: "strong",
    beatBudgetUsd: 5,
  },
];

export const BUILT_IN_ROLES: Role[] = DEFINITIONS.map((role) => Role.parse(role));

export const CODE_DONE: Obligation[] = [{ kind: "tests" }, { kind: "review" }];

/** The definition of done of a task that is given to this role. */
export function doneFor({ done, outcome }: Role): Obligation[] {
  return done ?? (outcome === "code" ? CODE_DONE : [{ kind: "review" }]);
}

export function takesTasks({ duty }: Role): boolean {
  return duty === "build" || duty === "manage";
}

export const DEFAULT_TEAM: Employee[] = [
  { name: "lead", role: "manager", slots: 1, status: "active" },
  { name: "dev", role: "engineer", reportsTo: "lead", slots: 3, status: "active" },
  { name: "critic", role: "reviewer", reportsTo: "lead", slots: 3, status: "active" },
  { name: "scribe", role: "librarian", reportsTo: "lead", slots: 1, status: "active" },
  { name: "tuner", role: "evolver", reportsTo: "lead", slots: 1, status: "active" },
];
