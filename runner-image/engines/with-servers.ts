import type { Brief } from "../../shared/protocol/brief.ts";
import type { BriefKind } from "../../shared/protocol/results.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { BeatContext } from "../beats/context.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { list } from "./markup.ts";
import foldersNotice from "./notices/mcp-folders.md";
import type { AgentRun } from "./run-agent.ts";

/** What an engine is run with. */
export interface Equipment {
  mcpServers?: Brief["mcpServers"];
  notices: string[];
  runner: Pick<Sandbox, "run">;
}

/** Runs an engine with the beat's MCP servers, and stores the screenshots that it takes. */
export async function withServers<Kind extends BriefKind>(
  context: BeatContext,
  kind: Kind,
  runEngine: (equipment: Equipment) => Promise<AgentRun<Kind>>,
): Promise<AgentRun<Kind>> {
  const { assignment, sandbox, lease, log, redactor } = context;
  if (assignment.mcpServers === undefined) return await runEngine({ notices: [], runner: sandbox });
  const { Hub } = await import("../mcp/hub.ts");
  const hub = new Hub(context, assignment.mcpServers);
  try {
    const folders = hub.commands.map(({ alias, cwd }) => `${alias}: ${cwd}`);
    const notices = list(foldersNotice.trim(), folders);
    const run = await runEngine({ mcpServers: await hub.open(), notices, runner: hub });
    const { outage } = hub;
    if (outage !== undefined) log.note(outage);
    // An agent that lost its tools and gave up has not had its attempt.
    if (run.kind === "failed" && outage !== undefined) throw new Error(outage);
    const taken = hub.screenshots.latest.map(({ name, data }) => ({
      name: clip(redactor.redact(name), 150),
      data,
    }));
    if (run.kind === "failed" || taken.length === 0 || !["work", "judge"].includes(kind))
      return run;
    const { pictures } = await lease.call((api) =>
      api.putScreenshots({ body: { pictures: taken } }),
    );
    return { ...run, screenshots: pictures };
  } finally {
    await hub.close();
  }
}
