import { sendMail } from "../../../shared/kernel/conversation/other-ways.ts";
import { listMail } from "../../../shared/kernel/mail/send.ts";
import { addMemory, listMemory } from "../../../shared/kernel/memory/records.ts";
import { editEmployee, terminate } from "../../../shared/kernel/workforce/edit.ts";
import { hire } from "../../../shared/kernel/workforce/hire.ts";
import { defineRole, listRoles } from "../../../shared/kernel/workforce/roles.ts";
import { Reader } from "../../../shared/ledger/reader.ts";
import { Employees } from "../../../shared/ledger/rows/org.ts";
import type { workforceRoutes } from "../../../shared/protocol/routes/workforce.ts";
import type { HandlersOf, Host } from "./host.ts";

export function workforceHandlers({ ports }: Host): HandlersOf<typeof workforceRoutes> {
  return {
    listEmployees: async () => ({ items: await new Reader(ports.store).all(Employees) }),
    hire: ({ body, person, idempotencyKey }) => hire(ports, body, person, idempotencyKey),
    editEmployee: ({ params, body, person }) => editEmployee(ports, params.id, body, person.name),
    terminate: ({ params, person }) => terminate(ports, params.id, person.name),
    listRoles: async () => ({ items: await listRoles(ports) }),
    defineRole: ({ body, query, person }) => defineRole(ports, body, query.replace, person.name),
    sendMail: ({ body, person, idempotencyKey }) =>
      sendMail(ports, body, { person: person.name, idempotencyKey }),
    listMail: ({ query }) => listMail(ports, query),
    listMemory: ({ query }) => listMemory(ports, query),
    addMemory: ({ body, person, idempotencyKey }) =>
      addMemory(ports, body, { person: person.name, idempotencyKey }),
    // These two are loaded when they are wanted, with the YAML parser.
    exportOrg: async ({ query }) =>
      (await import("../../../shared/kernel/portability/export.ts")).exportOrg(ports, query),
    importOrg: async ({ body, person }) => {
      const { importOrg } = await import("../../../shared/kernel/portability/import.ts");
      return await importOrg(ports, body, person.name);
    },
  };
}
