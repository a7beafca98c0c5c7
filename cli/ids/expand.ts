import type { Command } from "commander";
import type { Client } from "../../shared/protocol/client.ts";
import { clip } from "../../shared/protocol/text.ts";
import { commandPath } from "../command-tree.ts";
import { withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { oneLine } from "../output.ts";
import { table } from "../render/table.ts";
import type { Session } from "../session.ts";
import { CASE, type IdKind, LESSON, TOKEN, WORK } from "./matches.ts";

// Short ids are expanded before a command runs, so commands and the API know only whole ones.

interface IdArgument {
  kind: IdKind;
  /** The option that takes the id. By default it is the command's first argument. */
  option?: string;
  /** What else may stand there. Such a name is never taken for the start of an id. */
  names?: (api: Client) => Promise<{ items: { name: string }[] }>;
}

const FIRST: IdArgument = { kind: WORK };
const FIRST_OR_EMPLOYEE: IdArgument = { kind: WORK, names: (api) => api.listEmployees({}) };
const MATCHES_SHOWN = 10;

/** Where each command takes an id that Downbeat made up. A routine's is a name of the user's. */
export const ID_ARGUMENTS: Record<string, IdArgument> = {
  run: { kind: WORK, option: "after" },
  submit: { kind: WORK, option: "after" },
  resume: FIRST,
  show: FIRST,
  logs: FIRST,
  diff: FIRST,
  events: { kind: WORK, option: "goal" },
  tell: FIRST,
  cancel: FIRST,
  retry: FIRST,
  assign: FIRST,
  approve: FIRST,
  deny: FIRST,
  "mail send": FIRST_OR_EMPLOYEE,
  "gate open": FIRST,
  "dod show": FIRST,
  "dod revise": FIRST,
  "trust set": { kind: WORK, names: (api) => api.listRoles({}) },
  "budget raise": FIRST_OR_EMPLOYEE,
  "budget dismiss": FIRST_OR_EMPLOYEE,
  "token revoke": { kind: TOKEN },
  "learnings edit": { kind: LESSON },
  "learnings delete": { kind: LESSON },
  "evals add": { kind: WORK, option: "goal" },
  "evals show": { kind: CASE },
  "evals remove": { kind: CASE },
  bench: { kind: WORK, option: "resume" },
};

export async function expandIds(session: Session, command: Command): Promise<void> {
  const argument = ID_ARGUMENTS[commandPath(command)];
  if (argument === undefined) return;
  const { kind, option, names } = argument;
  const given: unknown = option ? command.getOptionValue(option) : command.processedArgs[0];
  const ids = [given].flat().filter((one) => typeof one === "string");
  if (!ids.some(kind.mayBeShort)) return;

  const whole = await withOrg(session, async ({ api }) => {
    const taken = ((await names?.(api))?.items ?? []).map(({ name }) => name.toLowerCase());
    const isShort = (id: string): boolean => kind.mayBeShort(id) && !taken.includes(id);
    return await Promise.all(ids.map((id) => (isShort(id) ? expand(api, kind, id) : id)));
  });
  const value = Array.isArray(given) ? whole : whole[0];
  if (option) command.setOptionValue(option, value);
  else command.processedArgs[0] = value;
}

/** An id with no match is left as it is, and the command says what it could not find. */
async function expand(api: Client, kind: IdKind, id: string): Promise<string> {
  const matches = await kind.findMatches(api, id);
  if (matches.length <= 1) return matches[0]?.id ?? id;
  const rows = matches
    .slice(0, MATCHES_SHOWN)
    .map((match) => [match.id, clip(oneLine(match.about), 60)]);
  const more = matches.length > rows.length ? `\n  and ${matches.length - rows.length} more` : "";
  throw new UsageError(
    `"${id}" could be any of these. Give more of the id.\n${table(rows, "  ")}${more}`,
  );
}
