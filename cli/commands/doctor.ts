import type { Command } from "commander";
import type { Finding } from "../../shared/protocol/task.ts";
import type { DoctorOptions } from "../doctor/checks.ts";
import { EXIT } from "../errors.ts";
import { type HistoryOptions, withHistoryOptions } from "../history/options.ts";
import { type Colors, oneLine } from "../output.ts";
import { table } from "../render/table.ts";
import type { Actions, Session } from "../session.ts";

export function defineDoctor(program: Command, { act }: Actions): void {
  const command = program
    .command("doctor")
    .description(
      "check git, the org, its repositories, their tools and the provider; on AWS, the quotas too",
    )
    .option("--trial", "also have a runner fetch, commit and push (default on a deployed org)")
    .option("--no-trial", "start no runner, and call no model")
    .option("--repo <name>", "the one repository to try, or to replay")
    .option("--allow-hosts", "first let sandboxes reach the hosts that each setup seems to need");
  const purpose = "instead, replay the last commits through the whole pipeline, with no model";
  withHistoryOptions(command, purpose, ["trial", "allowHosts"]).action(act(doctor));
}

async function doctor(
  session: Session,
  options: DoctorOptions & Partial<HistoryOptions>,
): Promise<number> {
  const { history } = options;
  if (history !== undefined) {
    const { checkHistory } = await import("../history/doctor.ts");
    return await checkHistory(session, { ...options, history });
  }
  const { runChecks } = await import("../doctor/checks.ts");
  const checks = await runChecks(session, options);
  const ok = checks.every(({ status }) => status !== "failed");
  session.output.result({ ok, checks }, (colors) =>
    table(checks.map((check) => toRow(check, colors))),
  );
  return ok ? EXIT.ok : EXIT.failed;
}

function toRow({ name, status, detail }: Finding, colors: Colors): string[] {
  const color = { ok: colors.green, warning: colors.yellow, failed: colors.red }[status];
  return [color(status), oneLine(name), oneLine(detail)];
}
