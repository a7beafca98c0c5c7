import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { getRequestListener } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { createGateway } from "../../functions/gateway/app.ts";
import { DIRECT } from "../../runner-image/egress/network.ts";
import { supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { supervise } from "../../runner-image/supervisor.ts";
import { listen } from "./http.ts";
import { PROGRAMS } from "./project.ts";
import { serveOrg } from "./staged-org.ts";
import { TestOrg } from "./test-org.ts";

/**
 * An org for tests of verification, which starts no runner process. The test plays the author, with
 * the script's `work` and `gradingEdits`. Every other beat is the real supervisor's, in this process.
 * The project's CLI reaches the org as it would a deployed one.
 */
export async function withPlayedAuthor(project, script, given = {}) {
  const org = new TestOrg();
  const url = new URL((await serveOrg(org))()).origin;
  Object.assign(project.env, { DOWNBEAT_URL: url, DOWNBEAT_TOKEN: "owner-token" });
  const network = await withGateway(org);
  const head = project.git("rev-parse", "HEAD");
  org.ports.git.resolve = async (_, revision) => (revision ? undefined : head);
  await org.api.foundOrg({});
  await org.api.patchConfig({ body: { ...project.scripted(script), setupCache: false, ...given } });
  await org.call("registerRepo", undefined, { name: "repo", url: project.root, detected: {} });
  await project.pauseLibrarian();

  /** Each attempt goes on from the one before, in the project's own work tree. */
  async function work(runner) {
    const { label, attempt } = runner.facts.task;
    const pick = (byLabel) => [byLabel?.[label]].flat().slice(0, attempt).at(-1);
    project.git("switch", "--quiet", "--detach");
    execFileSync("sh", ["-c", pick(script.work)], { cwd: project.root, env: project.env });
    const commit = project.commit();
    project.git("update-ref", runner.claim.assignment.ownRef, commit);
    await runner.worked({ gradingEdits: pick(script.gradingEdits) }, { commit });
  }

  async function run(id) {
    const directory = project.outside(`beats/${id}`);
    mkdirSync(directory, { recursive: true });
    const { launched, runners } = org.ports.launcher;
    const choice = SandboxChoice.parse({ backend: "none" });
    await supervise({
      apiUrl: url,
      claimToken: launched.find(({ beat }) => beat === id).claimToken,
      host: { choice, directory, programs: PROGRAMS, env: supervisorEnvironment(project.env) },
      stopping: new AbortController().signal,
      network,
    });
    runners.delete(id);
  }

  /** Runs beats until the goal has ended or is held. */
  async function resume(id) {
    for (;;) {
      await org.wait(3);
      const [beat] = await org.unclaimed();
      if (beat === undefined) return await org.task(id);
      if (beat.kind === "work") await work(await org.claim("work", beat.task));
      else await run(beat.id);
    }
  }

  const start = async (body = { assignee: "dev" }) =>
    await resume(await org.submit({ intent: "Add it", ...body }));
  return { start, resume };
}

/** Serves the real gateway, and puts its address in each claim: a test org names none that answers. */
async function withGateway({ ports, errors }) {
  const { fetch } = createGateway({ ports, aws: {}, onError: (error) => errors.push(error) });
  const server = await listen(getRequestListener(fetch, { overrideGlobalObjects: false }));
  onTestFinished(server.close);
  return {
    open(claim) {
      claim.model.url = server.url;
      return DIRECT.open(claim);
    },
  };
}
