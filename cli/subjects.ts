import type { BudgetView } from "../shared/protocol/budget.ts";
import type { Client } from "../shared/protocol/client.ts";
import { ORG } from "../shared/protocol/names.ts";
import type { BudgetRaise, TaskView } from "../shared/protocol/task.ts";
import type { Trust } from "../shared/protocol/trust.ts";

// People name a subject by one word, where the API has a route for each kind of subject.

/** The scope is `org`, an employee, a goal or a task. */
export async function raiseBudget(
  api: Client,
  id: string,
  { usd, beat }: BudgetRaise,
): Promise<BudgetView | TaskView> {
  const { items: employees } = await api.listEmployees({});
  const accounts = [ORG, ...employees.map(({ name }) => name.toLowerCase())];
  return accounts.includes(id.toLowerCase())
    ? await api.raiseCap({ params: { id }, body: { usd } })
    : await api.raiseBudget({ params: { id }, body: { usd, beat } });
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
