import type { Obligation } from "../ledger/rows/task.ts";
import type { Employee } from "../protocol/org.ts";
import type { ModelTier } from "../protocol/provider.ts";

/** A role is data. The kernel acts on its `duty`, never on its name. */
export interface Role {
  duty: "manage" | "build" | "review" | "learn" | "evolve";
  tier: ModelTier;
  beatBudgetUsd: number;
  /** The definition of done of a task that is given to this role. */
  obligations: Obligation[];
}

const TESTED_AND_REVIEWED: Obligation[] = [{ kind: "tests" }, { kind: "review" }];

export const ENGINEER: Role = {
  duty: "build",
  tier: "balanced",
  beatBudgetUsd: 8,
  obligations: TESTED_AND_REVIEWED,
};

const ROLES = new Map<string, Role>([
  [
    "manager",
    { duty: "manage", tier: "strong", beatBudgetUsd: 5, obligations: TESTED_AND_REVIEWED },
  ],
  ["engineer", ENGINEER],
  ["reviewer", { duty: "review", tier: "strong", beatBudgetUsd: 5, obligations: [] }],
  ["librarian", { duty: "learn", tier: "fast", beatBudgetUsd: 1, obligations: [] }],
  ["evolver", { duty: "evolve", tier: "strong", beatBudgetUsd: 5, obligations: [] }],
]);

export const ROLE_NAMES = [...ROLES.keys()];

export function roleOf(employee: Employee): Role {
  const role = ROLES.get(employee.role);
  if (role === undefined)
    throw new Error(`${employee.name} has the unknown role "${employee.role}".`);
  return role;
}

export const DEFAULT_TEAM: Employee[] = [
  { name: "lead", role: "manager", slots: 1 },
  { name: "dev", role: "engineer", reportsTo: "lead", slots: 3 },
  { name: "critic", role: "reviewer", reportsTo: "lead", slots: 3 },
  { name: "scribe", role: "librarian", reportsTo: "lead", slots: 1 },
  { name: "tuner", role: "evolver", reportsTo: "lead", slots: 1 },
];
