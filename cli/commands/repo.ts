import { resolve } from "node:path";
import type { Command } from "commander";
import type { Client } from "../../shared/protocol/client.ts";
import type { RepoSettings } from "../../shared/protocol/org.ts";
import { collect, parseAssignment, parseJsonArgument } from "../arguments.ts";
import { answer, withOrg } from "../connection.ts";
import { UsageError } from "../errors.ts";
import { oneLine } from "../output.ts";
import { unwrapServers } from "../pasted-servers.ts";
import { renderRepo } from "../render/set-up.ts";
import { eachOf, paragraphs } from "../render/table.ts";
import { nameFromAddress } from "../repo-address.ts";
import type { Actions, Session } from "../session.ts";

type SameNamed =
  "token" | "username" | "judgeOnly" | "refPrefix" | "landing" | "lfsPointers" | "commitHooks";

interface Flags
  extends Pick<RepoSettings, SameNamed | "image" | "env" | "setupEnv" | "services" | "mcpServers"> {
  setup?: string;
  test?: string;
  taskTest?: string;
  check?: string[];
  knownFailure?: string[];
}

export function defineRepo(program: Command, { act, ask }: Actions): void {
  const repo = program.command("repo").description("manage the org's repositories");
  withSettings(repo.command("add"))
    .description("register a repository; its first goal detects its commands")
    .argument("<url>", "its https:// address, or for a local org a path")
    .option("--name <name>", "what --repo will call it (default: the end of its address)")
    .action(act(add));
  withSettings(repo.command("set"))
    .description("change a repository's settings; null restores a default")
    .argument("<name>")
    .option("--no-judge-only", "hold work that has no tests")
    .option("--no-commit-hooks", "run none of its hooks")
    .option("--no-lfs-pointers", "fetch its Git LFS files")
    .action(act(set));
  repo
    .command("approve-setup")
    .description("let setup have `setupEnv` at a commit with agents' work that you have reviewed")
    .argument("<name>")
    .argument("<revision>", "the commit, or a branch as it is now")
    .action(ask(approveSetup, renderApproved));
  repo
    .command("list")
    .description("list the repositories")
    .action(
      ask(
        async (api) => (await api.listRepos({})).items,
        eachOf(renderRepo, "There are no repositories."),
      ),
    );
  repo
    .command("remove")
    .description("take no more goals for a repository")
    .argument("<name>")
    .action(act(remove));
}

function withSettings(command: Command): Command {
  return command
    .option("--token <reference>", "its token, as ref:secret/NAME")
    .option("--username <name>", "sent with the token (default: x-access-token)")
    .option("--setup <command>", "what installs its dependencies")
    .option("--test <command>", "what runs its tests")
    .option("--task-test <command>", "quicker tests, for a task before it lands")
    .option("--check <command>", "lint, types or the like; repeat it for more", collect)
    .option("--commit-hooks", "its committed pre-commit and commit-msg hooks must pass too")
    .option("--known-failure <test>", "a test that may fail; repeat it for more", collect)
    .option("--landing <way>", "branch, pr, or merge into the branch that a goal starts from")
    .option("--lfs-pointers", "work on, although Git LFS files stay pointers")
    .option(
      "--env <name=value>",
      "a variable, or a reference to a secret; repeat it for more",
      parseAssignment,
    )
    .option(
      "--setup-env <name=value>",
      "the same, for setup on reviewed code alone",
      parseAssignment,
    )
    .option("--services <json>", "what runs beside its tests, by name", parseJsonArgument)
    .option("--mcp-servers <json>", "further tools for its agents, by name", parseJsonArgument)
    .option("--image <image>", "the container image in which its code runs")
    .option("--judge-only", "with no tests, let the judge alone decide")
    .option("--ref-prefix <prefix>", "where unverified work is kept (default: refs/downbeat)");
}

function toSettings(flags: Flags): RepoSettings {
  const { token, username, judgeOnly, refPrefix, env, setupEnv, services } = flags;
  return {
    ...{ token, username, judgeOnly, refPrefix, env, setupEnv, services },
    setupCommand: flags.setup,
    testCommand: flags.test,
    taskTestCommand: flags.taskTest,
    // An empty --check gives an empty list, which switches the detected checks off.
    checkCommands: flags.check?.filter(Boolean),
    knownFailures: flags.knownFailure?.filter(Boolean),
    mcpServers: unwrapServers(flags.mcpServers) as RepoSettings["mcpServers"],
    image: flags.image,
    landing: flags.landing,
    lfsPointers: flags.lfsPointers,
    commitHooks: flags.commitHooks,
  };
}

async function add(
  session: Session,
  address: string,
  flags: Flags & { name?: string },
): Promise<undefined> {
  const url = address.includes(":") ? address : resolve(session.cwd, address);
  const body = { name: flags.name ?? nameFromAddress(url), url, ...toSettings(flags) };
  const repo = await withOrg(session, ({ api }) => api.registerRepo({ body }));
  const next =
    "Next: downbeat doctor, or to allow the hosts that its setup needs too: downbeat doctor --allow-hosts";
  session.output.result(repo, () => paragraphs(renderRepo(repo), next));
}

function set(session: Session, id: string, flags: Flags): Promise<undefined> {
  const given = Object.entries(toSettings(flags)).filter(([, value]) => value !== undefined);
  if (given.length === 0)
    throw new UsageError("Say what to change. See `downbeat repo set --help`.");
  const body = JSON.parse(JSON.stringify(Object.fromEntries(given)), (_, value) =>
    value === "null" || (Array.isArray(value) && value[0] === null) ? null : value,
  );
  return answer(session, (api) => api.patchRepo({ params: { id }, body }), renderRepo);
}

function approveSetup(api: Client, id: string, revision: string): Promise<{ commit: string }> {
  return api.approveSetup({ params: { id }, body: { revision } });
}

function renderApproved({ commit }: { commit: string }): string {
  return `Setup may have \`setupEnv\` at ${commit}. Retry any goal that was held for it.`;
}

async function remove(session: Session, id: string): Promise<undefined> {
  await withOrg(session, ({ api }) => api.removeRepo({ params: { id } }));
  session.output.result({ name: id }, () => `Removed ${oneLine(id)}. Its open goals go on.`);
}
