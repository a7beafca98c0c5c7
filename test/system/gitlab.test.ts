import { expect, it } from "vitest";
import { SIGNING_TOKEN } from "../support/gitlab/gitlab-org.ts";
import { startGitLab } from "../support/gitlab/stand-in.ts";
import { Project, until } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

it("goes by the manual from set-up to a merge, past a red pipeline and a protected branch", async () => {
  const [home, gitlab] = [new Project(), await startGitLab()];
  const plan = { tasks: [planned("a")] };
  const work = { a: "echo a > a", checks: "touch mended" };
  await home.init({ ...home.scripted({ plan, work }), setupCommand: "" });
  await home.pauseLibrarian();
  const project = gitlab.addProject("acme/web/shop", { files: { "test.sh": "true\n" } });
  const run = async (line, input) => {
    const { code, stdout, stderr } = await home.run(line.split(" "), { input });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  await run(`config set gitlab.url ${gitlab.url}`);
  await run("secret set GITLAB_TOKEN", gitlab.addToken());
  await run("config set gitlab.token ref:secret/GITLAB_TOKEN");
  await run(`repo add ${project.url} --landing pr`);
  await run("secret set GITLAB_WEBHOOK", SIGNING_TOKEN);
  await run("config set gitlab.webhookSecret ref:secret/GITLAB_WEBHOOK");
  const server = home.start(["serve", "--port", "0"]);
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.stdout));
  project.addWebhook({ to: `${url}/webhooks/gitlab`, secret: SIGNING_TOKEN });
  expect(await run("doctor")).toContain("serves acme/web/shop");

  const issue = await project.openIssue();
  await issue.label("downbeat");
  const request = await until(() => project.mergeRequests[0]);

  project.protect("downbeat/*");
  await project.run(request.branch, [{ name: "test", log: "the file `mended` is missing" }]);
  const [goal] = /(?<=downbeat\/)\w+/.exec(request.branch);
  await until(async () => (await run(`show ${goal}`)).includes("protected branches"));
  project.protect("main");
  const { head } = request;
  await request.comment("/downbeat retry");
  await until(() => request.head !== head);
  expect(project.git("ls-tree", "--name-only", request.head)).toMatch(/^a\nmended$/m);

  await request.merge("ff");
  await until(() => issue.comments[0].body.includes("!1 was merged"));
  expect(await run("webhooks gitlab")).toMatch(/merge_request.merge +acme\/web\/shop/);
  expect([gitlab.errors, server.stderr.match(/Warning \(.*/g)]).toEqual([[], null]);
});
