import { Argument, type Command } from "commander";
import { setTrust } from "../../shared/protocol/subjects.ts";
import { Trust } from "../../shared/protocol/trust.ts";
import { parseId } from "../arguments.ts";
import { withOrg } from "../connection.ts";
import type { Act, Session } from "../session.ts";
import { renderSteered } from "./steer.ts";

export function defineTrust(program: Command, act: Act): void {
  program
    .command("trust")
    .description("change what agents may do")
    .command("set")
    .description("set the posture of a goal, a task or a role; running beats of a task restart")
    .argument("<subject>", "a goal's or a task's id, or a role's name", parseId)
    .addArgument(new Argument("<posture>").choices(Trust.options))
    .action(act(set));
}

async function set(session: Session, id: string, trust: Trust): Promise<undefined> {
  await withOrg(session, async (connection) => {
    const changed = await setTrust(connection.api, id, trust);
    session.output.result(changed, (colors) =>
      "role" in changed
        ? `The role ${id} is ${trust}, from its next beat.`
        : renderSteered(changed, connection, colors),
    );
  });
}
