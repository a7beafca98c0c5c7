import { Approvals } from "../../ledger/rows/approval.ts";
import { Employees } from "../../ledger/rows/org.ts";
import { Routines } from "../../ledger/rows/routine.ts";
import type { Employee, Hire, Hired } from "../../protocol/org.ts";
import { mayAct, type Person } from "../../protocol/people.ts";
import type { Ports } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { type Command, transact } from "../core/transact.ts";
import { redeemKey } from "../org/access/receipts.ts";
import { announce, notify } from "../org/announce.ts";
import { placeProblem, topManager } from "../org/chart.ts";
import { employeeNamed, type Org, roleNamed, roleOf } from "../org/org.ts";
import { putRevision } from "../routines/store.ts";
import { openWorkforce } from "./staff.ts";

/** A hire waits for an admin's approval if the org has that gate, or if an operator asks. */
export function hire(
  ports: Ports,
  wanted: Hire,
  person: Person,
  key?: string,
): Promise<Hired | Refusal> {
  const approval = `hire_${ports.random.text(8)}`;
  // With a key of its own, a commit that landed unseen is not taken for a duplicate name.
  const requester = { person: person.name, idempotencyKey: key ?? approval };
  return transact(ports, async (command) => {
    const org = await openWorkforce(command);
    if (isRefusal(org)) return org;
    const employee = toEmployee(org, wanted);
    const earlier = await redeemKey(command, requester, "hire", wanted, approval);
    if (isRefusal(earlier)) return earlier;
    if (earlier !== undefined) return await cameOf(command, org, employee, earlier);

    if (mayAct(person, "admin") && !org.config.oversight.gates.includes("hire")) {
      return (await employ(command, org, employee, person.name)) ?? employee;
    }
    const refusal = checkHire(org, employee);
    if (refusal !== undefined) return refusal;
    const detail = `${person.name} asks to hire ${describe(employee)}.`;
    const asked = {
      id: approval,
      kind: "hire",
      status: "pending",
      requester: person.name,
    } as const;
    const hire = { ...wanted, reportsTo: employee.reportsTo ?? null };
    command.put(Approvals, { ...asked, detail, hire, createdAt: command.now });
    announce(command, "approval.requested", employee.name, `${approval}: ${detail}`);
    notify(command, org.config, [detail, `Next: downbeat approve ${approval}`]);
    return { ...employee, status: "pending", approval };
  });
}

/** The answer to a request that is repeated: how that hire stands now. */
async function cameOf(
  command: Command,
  org: Org,
  employee: Employee,
  approval: string,
): Promise<Hired | Refusal> {
  const status = (await command.get(Approvals, approval))?.status ?? "approved";
  if (status === "pending") return { ...employee, status, approval };
  if (status !== "approved")
    return refuse("conflict", `That hire was ${status}. To ask again, use a new key.`);
  return employeeNamed(org, employee.name) ?? { ...employee, status: "terminated" };
}

export function toEmployee(org: Org, { name, role, reportsTo, slots }: Hire): Employee {
  const usual = roleNamed(org, role)?.duty === "manage" ? undefined : topManager(org)?.name;
  return {
    name,
    role,
    reportsTo: reportsTo === undefined ? usual : (reportsTo ?? undefined),
    slots,
    status: "active",
  };
}

export async function employ(
  command: Command,
  org: Org,
  employee: Employee,
  person: string,
): Promise<Refusal | undefined> {
  const refusal = checkHire(org, employee);
  if (refusal !== undefined) return refusal;
  command.put(Employees, employee);
  announce(command, "employee.hired", employee.name, `${person} hired ${describe(employee)}`);
  for (const { name, ...terms } of roleOf(org, employee).routines ?? []) {
    const id = declaredId(employee.name, name);
    const earlier = await command.get(Routines, id);
    // A routine that an earlier employee of this name left behind is theirs again.
    if (earlier !== undefined && earlier.terms.employee !== employee.name) {
      return refuse("conflict", `Its role declares the routine ${id}, and that name is taken.`);
    }
    await putRevision(
      command,
      id,
      earlier,
      { ...terms, employee: employee.name },
      { by: person, paused: false },
    );
  }
  return undefined;
}

export function declaredId(employee: string, routine: string): string {
  return `${employee}-${routine}`;
}

function checkHire(org: Org, employee: Employee): Refusal | undefined {
  const problem = placeProblem({ ...org, employees: [...org.employees, employee] }, employee);
  return problem === undefined ? undefined : refuse("invalid", problem);
}

function describe({ name, role, reportsTo }: Employee): string {
  return `${name} as ${role}${reportsTo === undefined ? "" : `, under ${reportsTo}`}`;
}
