import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { plural } from "../../shared/protocol/text.ts";
import { EXIT } from "../errors.ts";
import type { Actions, OrgSession } from "../session.ts";

const LOOK_EVERY_MS = 1000;

export function definePause(program: Command, { inOrg }: Actions): void {
  program
    .command("pause")
    .description("start nothing more in the whole org, and wait for its running beats to end")
    .option("--now", "stop the running beats too; they save their work, and use no attempt")
    .action(inOrg(pause));
  program.command("unpause").description("let a paused org go on").action(inOrg(unpause));
}

async function pause(org: OrgSession, { now }: { now?: boolean }): Promise<number> {
  const { api, output } = org;
  const stop = org.interruption();
  let status = await api.pauseOrg({ body: { now } });
  if (status.running.length > 0) {
    const beats = plural(status.running.length, "running beat");
    output.progress(`Paused. Waiting for ${beats}. To stop them: downbeat pause --now`);
  }
  while (status.running.length > 0 && !stop.aborted) {
    await sleep(LOOK_EVERY_MS);
    // With nothing driving a local org, only this notices that a beat's runner is gone.
    if (org.local) await api.tick({});
    status = await api.status({});
  }
  const state = stop.aborted ? "Its running beats go on" : "No beat is running";
  output.result(status, () => `The org is paused. ${state}. To go on: downbeat unpause`);
  return stop.aborted ? EXIT.interrupted : EXIT.ok;
}

async function unpause({ api, output, local }: OrgSession): Promise<undefined> {
  const status = await api.unpauseOrg({});
  const next = local && status.open.length > 0 ? " Work on its goals with `downbeat drain`." : "";
  output.result(status, () => `The org is no longer paused.${next}`);
}
