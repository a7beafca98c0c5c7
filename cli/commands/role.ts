import { resolve } from "node:path";
import type { Command } from "commander";
import type { RoleView } from "../../shared/protocol/role.ts";
import { clip } from "../../shared/protocol/text.ts";
import { answer } from "../connection.ts";
import { readRoleFile } from "../org-files.ts";
import { type Colors, oneLine } from "../output.ts";
import { table } from "../render/table.ts";
import type { Actions, Session } from "../session.ts";

export function defineRole(program: Command, { act, ask }: Actions): void {
  const role = program.command("role").description("see and add roles");
  role
    .command("add")
    .description("define a role from a Markdown file, whose body is its prompt")
    .argument("<file>", "with front matter; see docs/org.md")
    .option("--replace", "replace a role of that name, from its next beat")
    .action(act(add));
  role
    .command("list")
    .description("list the roles")
    .action(ask(async (api) => (await api.listRoles({})).items, renderRoles));
}

async function add(
  session: Session,
  file: string,
  { replace }: { replace?: boolean },
): Promise<undefined> {
  const body = await readRoleFile(resolve(session.cwd, file), file);
  return await answer(
    session,
    (api) => api.defineRole({ body, query: { replace: String(replace === true) } }),
    ({ name }) => `Defined ${name}. Hire into it with: downbeat hire <name> --role ${name}`,
  );
}

function renderRoles(roles: RoleView[], colors: Colors): string {
  return table(
    roles.map(({ name, duty, outcome, builtIn, modelInUse = "", description }) => [
      name,
      duty === "build" ? `makes ${outcome}` : `${duty}s`,
      colors.dim(builtIn ? "built in" : "custom"),
      oneLine(modelInUse),
      clip(oneLine(description), 80),
    ]),
  );
}
