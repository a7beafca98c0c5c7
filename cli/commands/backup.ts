import { existsSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Command } from "commander";
import { plural } from "../../shared/protocol/text.ts";
import { withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { holdsOrg, ledgerPath } from "../local/home.ts";
import { findHome } from "../local/locate/find.ts";
import { findLogin } from "../login-file.ts";
import { oneLine } from "../output.ts";
import type { Actions, OrgSession, Session } from "../session.ts";

export function defineBackup(program: Command, { act, inOrg }: Actions): void {
  program
    .command("backup")
    .description("copy the org with its history, also while it works")
    .argument("<folder>", "a new one")
    .action(act(backup));
  program
    .command("restore")
    .description("load a backup into an org that has had no goal, local or deployed")
    .argument("<folder>", "one that `backup` made")
    .action(inOrg(restore));
}

async function backup(session: Session, given: string): Promise<undefined> {
  const folder = resolve(session.cwd, given);
  if (existsSync(folder)) throw new UsageError(`${given} exists already. Name a new folder.`);
  const { copyHome, makeBackup } = await import("../backup/folder.ts");
  const login = await findLogin(session.env);
  const home = login === undefined ? await findHome(session) : undefined;
  if (home === undefined) {
    const { download } = await import("../backup/download.ts");
    await withOrg(session, ({ api }) => makeBackup(folder, (draft) => download(api, draft)));
  } else if (folder.startsWith(home + sep)) {
    throw new UsageError(`${given} would be lost with the org. Name a folder outside ${home}.`);
  } else {
    await makeBackup(folder, (draft) => copyHome(home, draft));
  }
  const holds = home ? "the org's stored secrets" : "all of the org's work but no secret's value";
  session.output.result({ home, url: login?.url, folder }, () =>
    [
      `Backed up to ${oneLine(given)}. It holds ${holds}, so keep it private.`,
      "To load it into a new org, run `downbeat restore` there.",
    ].join("\n"),
  );
}

async function restore(org: OrgSession, given: string): Promise<undefined> {
  const folder = resolve(org.cwd, given);
  if (!holdsOrg(folder)) throw new UsageError(`${given} is no backup: it has no ledger.db.`);
  if (existsSync(`${ledgerPath(folder)}-wal`)) {
    const advice = "Make a backup of that org with `downbeat backup`, and restore that.";
    throw new UsageError(`${given} is an org in use, or a plain copy of one. ${advice}`);
  }
  const { upload } = await import("../backup/upload.ts");
  const { status, secretsToSet } = await upload(org, folder);
  const open = `${plural(status.open.length, "open goal")}${status.moreOpen ? " and more" : ""}`;
  org.output.result({ folder, secretsToSet, status }, () =>
    [
      `Restored from ${oneLine(given)}, with ${open}. The org is paused. Before it goes on:`,
      "- Make sure that the old org is paused or gone, or both will do the same work.",
      ...secretsToSet.map((name) => `- Run \`downbeat secret set ${oneLine(name)}\`.`),
      "- Run `downbeat doctor`, and lower the caps by what was spent since the backup.",
      "Then: downbeat unpause",
    ].join("\n"),
  );
}
