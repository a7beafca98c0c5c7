import { dirname } from "node:path";
import type { Command } from "commander";
import { exemptFromProxy } from "../../shared/http/proxy.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { wholeNumber } from "../arguments.ts";
import { withOrg } from "../connection.ts";
import { EXIT } from "../errors.ts";
import { locateHome, locatorOf } from "../local/locate/find.ts";
import type { Actions, Session } from "../session.ts";
import { setUpOrg } from "./init.ts";
import { run } from "./run.ts";

const DEFAULT_STEP_MS = 300;

export function defineDemo(program: Command, { act }: Actions): void {
  program
    .command("demo")
    .description("watch the whole pipeline with a scripted model; it needs no key")
    .option("--repo <path>", "run on a copy of this repository, with its own setup and tests")
    .option(
      "--step-ms <ms>",
      "how long each scripted reply takes",
      wholeNumber(60_000),
      DEFAULT_STEP_MS,
    )
    .option("--serve", "serve the dashboard while it runs, and print its link")
    .action(act(demo));
}

async function demo(
  outer: Session,
  options: { repo?: string; stepMs: number; serve?: boolean },
): Promise<number> {
  const { startScriptedModel, DEMO_SETTINGS } = await import("../demo/scripted-model.ts");
  const { prepareRepository } = await import("../demo/repository.ts");
  const { GOAL, MESSAGE } = await import("../demo/script.ts");
  // The demo must reach no org but its own.
  const env = Object.fromEntries(
    Object.entries(outer.env).filter(([name]) => !name.startsWith("DOWNBEAT_")),
  );
  const { root, settings } = await prepareRepository({ ...outer, env }, options.repo);
  // The demo's org is kept beside its repository, and a saved login is passed over.
  const beside = { ...env, XDG_STATE_HOME: dirname(root) };
  const home = await locateHome(locatorOf({ ...outer, cwd: root, env: beside }), "init");
  const session = { ...outer, cwd: root, env: { ...env, DOWNBEAT_HOME: home } };

  const model = await startScriptedModel(options.stepMs, () => tellOpenGoal(session, MESSAGE));
  exemptFromProxy(model.url);
  try {
    const { sandbox } = await setUpOrg(session, {
      ...DEMO_SETTINGS,
      ...settings,
      provider: { api: "anthropic", baseUrl: model.url },
    });
    session.output.progress(
      "Demo: only the model and one message to it are scripted, so the spend is simulated and nothing is billed.\n" +
        "The engine, the gateway, the ledger, git and the tests are the real ones.\n",
    );
    // No model writes anything here, so the demo alone may do without a sandbox.
    if (sandbox?.problem) session.output.notice("No sandbox works here, which a real goal needs.");
    const flags = {
      serve: options.serve,
      sandbox: sandbox?.problem ? ("none" as const) : undefined,
    };
    const exitCode = await run(session, GOAL, flags);
    if (exitCode !== EXIT.ok)
      session.output.notice(
        "The scripted model ends with the demo, so start it again in place of resuming.",
      );
    return exitCode;
  } finally {
    await model.stop();
    session.output.notice(
      `\nThe demo's repository is kept. To look around: cd ${shellQuote(root)}`,
    );
  }
}

async function tellOpenGoal(session: Session, text: string): Promise<void> {
  await withOrg(session, async ({ api }) => {
    for (const { id } of (await api.status({})).open)
      await api.tell({ params: { id }, body: { text }, idempotencyKey: "demo" });
  });
}
