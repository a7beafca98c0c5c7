import { type Command, Option } from "commander";
import { readAll } from "../../shared/protocol/client.ts";
import { Scope } from "../../shared/protocol/org.ts";
import { parseId } from "../arguments.ts";
import { answer, withOrg } from "../connection.ts";
import { oneLine } from "../output.ts";
import { table } from "../render/table.ts";
import type { Act, Session } from "../session.ts";

export function defineToken(program: Command, act: Act): void {
  const token = program.command("token").description("manage people's tokens for the HTTP API");
  token
    .command("create")
    .description("make a token, which is shown only once")
    .requiredOption("--name <person>", "whose it is")
    .addOption(
      new Option("--scope <scope>", "what it may do").choices(Scope.options).default("viewer"),
    )
    .action(act(create));
  token.command("list").description("list the tokens").action(act(list));
  token
    .command("revoke")
    .description("revoke a token")
    .argument("<id>", "from `token list`", parseId)
    .action(act(revoke));
}

async function create(
  session: Session,
  { name, scope }: { name: string; scope: Scope },
): Promise<undefined> {
  const made = await withOrg(session, ({ api }) => api.createToken({ body: { name, scope } }));
  session.output.notice(
    `Made the ${scope} token ${made.id} for ${name}. It cannot be shown again.`,
  );
  session.output.result(made, () => made.token);
}

async function list(session: Session): Promise<undefined> {
  const tokens = await withOrg(session, ({ api }) =>
    readAll((cursor) => api.listTokens({ query: { cursor } })),
  );
  const rows = tokens.map(({ id, name, scope, createdAt }) => [
    id,
    oneLine(name),
    scope,
    createdAt,
  ]);
  session.output.result(tokens, () => table(rows) || "There are no tokens.");
}

function revoke(session: Session, id: string): Promise<undefined> {
  return answer(
    session,
    (api) => api.revokeToken({ params: { id } }),
    ({ name }) => `Revoked ${id}, the token of ${oneLine(name)}.`,
  );
}
