import { expect, it } from "vitest";
import { followSetup } from "../support/browser.ts";
import { startGitHub } from "../support/github/stand-in.ts";
import { Project, until } from "../support/project.ts";

async function localOrg(work = {}) {
  const [project, github] = [new Project({ "shared.txt": "one\n" }), await startGitHub()];
  await project.init({
    ...project.scripted({ work }),
    setupCommand: "",
    github: { apiUrl: github.apiUrl },
  });
  return { project, github, repo: github.addRepository("acme/shop", { from: project.root }) };
}

it("makes a private App with the least permissions, and stores its secrets by reference", async () => {
  const { project, github } = await localOrg();
  const refused = await project.cli("github", "setup");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--url")]);

  const args = ["github", "setup", "--url", "http://127.0.0.1:1/", "--name", 'Our "<bot>"'];
  const { manifest, lastUrl } = await followSetup(project.start(args));
  expect(manifest).toMatchObject({
    name: 'Our "<bot>"',
    public: false,
    hook_attributes: { url: "http://127.0.0.1:1/webhooks/github" },
  });
  expect(manifest.default_permissions).not.toHaveProperty("workflows");
  expect(lastUrl).toMatch(/installations\/new$/);
  const { stdout } = await project.cli("config", "show", "--json");
  expect(stdout).toContain("ref:secret/GITHUB_APP_KEY");
  expect(stdout).not.toContain(github.app.webhookSecret);
  expect((await project.cli("doctor")).stdout).toContain(`signs in as App ${github.app.id}`);
  expect((await project.cli(...args)).stderr).toContain("--replace");
});

it("with a plain token, mends a conflict and a red check on the pull request, and releases a follower", async () => {
  const { project, github, repo } = await localOrg({
    goal: "echo ours > shared.txt",
    merge: "echo both > shared.txt",
    checks: "touch mended",
  });
  await project.pauseLibrarian();
  Object.assign(project.env, { TOKEN: github.addToken(), SECRET: "the webhook's secret" });
  await project.cli("config", "set", "github.webhookSecret", "ref:env/SECRET");
  await project.cli("repo", "add", repo.url, "--token", "ref:env/TOKEN", "--landing", "pr");
  const where = ["--repo", "shop", "--assignee", "dev"];
  const { code, json: goal, stderr } = await project.cli("run", "Edit it", ...where, "--json");
  const [pull] = repo.pulls;
  expect([code, goal.status, goal.pullRequest?.url], stderr).toEqual([0, "in_review", pull.url]);
  const follower = await project.json("submit", "Go on", ...where, "--after", goal.id);

  const server = project.start(["serve", "--port", "0"]);
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.stdout));
  await repo.addWebhook({ to: `${url}/webhooks/github`, secret: project.env.SECRET });
  const verified = (count) =>
    until(() => repo.statuses.filter(({ context }) => context === "Downbeat").length === count);

  const moved = await repo.push("trunk", { "shared.txt": "theirs\n" });
  await verified(2);
  expect(repo.git("show", `${pull.head}:shared.txt`)).toBe("both");
  expect(repo.git("log", "-1", "--format=%P", pull.head)).toBe(`${goal.commit} ${moved}`);

  await repo.check(pull.branch, "ci", "failure", { log: "the file `mended` is missing" });
  await verified(3);
  expect(project.briefs().findLast(({ kind }) => kind === "work").prompt).toContain(
    "`mended` is missing",
  );

  const merged = await pull.merge();
  const base = async () => (await project.json("show", follower.id)).base;
  await expect.poll(base, { timeout: 60_000, interval: 250 }).toBe(merged);
  expect((await project.cli("show", goal.id)).stdout).toContain(`Merged: ${pull.url}`);
  expect((await project.cli("github", "deliveries")).stdout).toMatch(
    /pull_request.closed +acme\/shop/,
  );
  expect([github.errors, server.stderr.match(/Warning \(.*/g)]).toEqual([[], null]);
});
