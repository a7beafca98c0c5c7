import { expect, it } from "vitest";
import { serveRemote } from "../support/git-server.ts";
import { Project } from "../support/project.ts";

const TOKEN = "dummy-git-token";
/** A goal that is not bound to the tests has no baseline, which would push nothing. */
const RUN = ["run", "Build it", "--assignee", "dev", "--dod", "command: test -e a"];

/** What each push of a goal that is merged has in its commands, in the order that they come. */
const PUSHES = {
  checkpoint: /^\w{4}0{40} \w+ refs\/downbeat\//,
  target: /\w+ \w+ refs\/heads\/trunk/,
  "clean-up": /^\w+ 0{40} /,
};

it.each(["before", "after"])(
  "lands once when the remote goes away in each push, %s its refs have moved",
  async (moment) => {
    const project = new Project();
    const remote = await serveRemote(project, TOKEN);
    const cut = [];
    let lostRequests = 0;
    remote.goesAway = (body) => {
      if (lostRequests-- > 0) return "before";
      const push = Object.keys(PUSHES).find((name) => PUSHES[name].test(body.toString("latin1")));
      if (push === undefined || cut.includes(push)) return undefined;
      cut.push(push);
      lostRequests = push === "target" ? 1 : 0;
      return moment;
    };
    project.env.GIT_TOKEN = TOKEN;
    await project.init({
      ...project.scripted({ work: { goal: "echo a >> a" } }),
      setupCommand: "",
    });
    const flags = ["--name", "far", "--token", "ref:env/GIT_TOKEN", "--landing", "merge"];
    expect(await project.cli("repo", "add", remote.url, ...flags)).toMatchObject({ code: 0 });

    const goal = await project.json(...RUN, "--repo", "far");
    expect(goal).toMatchObject({ status: "done", attempts: 1 });
    expect(cut).toEqual(Object.keys(PUSHES));
    expect(remote.git("rev-list", `${goal.base}..trunk`)).toBe(goal.commit);
    expect(remote.git("show", "trunk:a")).toBe("a");
    expect(remote.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/trunk");
  },
);

it("lands on a remote that refuses to delete refs, and says what it left", async () => {
  const project = new Project();
  project.hook("pre-receive", "! grep -q ' 00000000000000000000'");
  await project.init(project.scripted({ work: { goal: "echo a > a" } }));
  const goal = await project.json(...RUN);
  expect(goal.status).toBe("done");
  expect((await project.cli("logs", goal.id)).stdout).toContain("spent refs were not deleted");
});
