import { mkdirSync } from "node:fs";
import { onTestFinished } from "vitest";
import { LocalOrg } from "../../cli/local/local-org.ts";
import { Problem } from "../../shared/protocol/problem.ts";
import { runnerRoutes } from "../../shared/protocol/routes/runner.ts";
import { jsonSchemaOf } from "./fuzz/from-schema.ts";
import { PROGRAMS, Project } from "./project.ts";
import { planned } from "./test-org.ts";
import { ROOT } from "./tools.ts";

const SCRIPT = {
  plan: {
    tasks: [planned("a")],
    scenarios: [{ given: "a file", when: "read", then: "right", check: "grep -q right a" }],
  },
  work: { a: ["echo wrong > a; exit 1", "echo right > a"], goal: "echo read > b" },
};
const GOALS = [{ intent: "Build it" }, { intent: "Try it", assignee: "dev", trust: "read_only" }];

/** All that the built runner sends in some goals on real git, and what it needs of the answers. */
export async function recordRunner() {
  const project = new Project();
  const { org, requests } = await overheardOrg(project);
  const goals = [];
  for (const submission of GOALS) {
    const { id } = await org.api.submit({ body: submission });
    while ((await org.api.status({})).moving) {
      await org.tick();
      await org.runnersEnded();
    }
    goals.push({ id, submission, requests: requests.splice(0) });
  }
  const routes = Object.entries(runnerRoutes).map(([name, { method, path, response }]) => [
    name,
    { method: method.toUpperCase(), path, answer: jsonSchemaOf(response) },
  ]);
  const frozen = {
    base: project.git("rev-parse", "HEAD"),
    goals,
    routes: Object.fromEntries(routes),
    problem: jsonSchemaOf(Problem),
  };
  const text = JSON.stringify(frozen).replaceAll(project.scratch, "/scratch");
  return `${text.replaceAll(ROOT, "/downbeat/")}\n`;
}

async function overheardOrg(project) {
  const home = project.outside("org");
  mkdirSync(home);
  const org = new LocalOrg({ home, env: project.env, programs: PROGRAMS, warn() {} });
  onTestFinished(() => org.close());
  await org.api.foundOrg({});
  // Read-only work needs a sandbox.
  const sandbox = { backend: "bwrap", readPaths: [project.outside("script.json")] };
  await org.api.patchConfig({ body: { ...project.scripted(SCRIPT), sandbox, concurrency: 1 } });
  await org.api.registerRepo({ body: { name: "repo", url: project.root, detected: {} } });

  const requests = [];
  const { fetch } = org.app;
  org.app.fetch = async (request) => {
    const { pathname, search } = new URL(request.url);
    if (!pathname.startsWith("/v1/runner/")) return await fetch(request);
    const { method, headers } = request;
    const [use, beat] = headers.get("authorization").replace("Bearer ", "").split(".");
    const body = (await request.text()) || undefined;
    requests.push({ beat, use, method, path: pathname + search, body });
    return await fetch(new Request(request.url, { method, headers, body }));
  };
  return { org, requests };
}
