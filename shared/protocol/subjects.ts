import type { BudgetView } from "./budget.ts";
import { ApiError, type Client } from "./client.ts";
import { type ExperimentView, isExperimentId } from "./experiment.ts";
import { ORG } from "./names.ts";
import { PROBLEM_STATUS } from "./problem.ts";
import type { BudgetRaise, TaskView } from "./task.ts";
import type { Trust } from "./trust.ts";

// People name a subject by one word, where the API has a route for each kind of subject.

/** The scope is `org`, an employee, a goal, a task or an experiment. */
export async function raiseBudget(
  api: Client,
  id: string,
  { usd, beat }: BudgetRaise,
): Promise<BudgetView | TaskView | ExperimentView> {
  const { items: employees } = await api.listEmployees({});
  const account = [ORG, ...employees.map(({ name }) => name)].find(
    (name) => name.toLowerCase() === id.toLowerCase(),
  );
  if (account !== undefined) return await api.raiseCap({ params: { id: account }, body: { usd } });
  if (isExperimentId(id)) return await api.fundExperiment({ params: { id }, body: { usd } });
  return await api.raiseBudget({ params: { id }, body: { usd, beat } }).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.status !== PROBLEM_STATUS.not_found) throw error;
    throw new ApiError(
      `"${id}" is not org, an employee, a goal or a task. See \`downbeat budget list\`.`,
      error.status,
    );
  });
}

export interface RoleTrust {
  role: string;
  trust: Trust;
}

/** The subject is a role, a goal or a task. */
export async function setTrust(
  api: Client,
  id: string,
  trust: Trust,
): Promise<RoleTrust | TaskView> {
  const { items: roles } = await api.listRoles({});
  if (!roles.some(({ name }) => name === id)) {
    return await api.setTrust({ params: { id }, body: { trust } });
  }
  await api.patchConfig({ body: { roles: { [id]: { trust } } } });
  return { role: id, trust };
}
