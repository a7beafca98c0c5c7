import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

const planWith = (check) => ({
  tasks: [planned("a", { criteria: ["It says hello"] })],
  scenarios: [{ given: "g", when: "w", then: "t", check }],
});
const briefsOf = (project, kind) => project.briefs().filter((brief) => brief.kind === kind);

it("sends a broken check back to its planner, and shows the closing manager the work", async () => {
  const project = new Project();
  const script = {
    plan: planWith("cat installed; grep -q hello out || exit 1\nif CANARY"),
    replan: planWith("cat installed && grep -q hello out"),
    work: { a: "echo hello > out" },
    // Or a plan of one task would not go back to its manager.
    issues: ["It is terse"],
  };
  const setupCommand = "echo FROM-$((1 + 1))-SETUP > installed";
  await project.init({ ...project.scripted(script), setupCommand });
  const goal = await project.json("run", "Greet");

  expect(goal.status).toBe("done");
  const [, second] = briefsOf(project, "plan");
  expect(second.notes[0]).toMatch(/scenario 1 is not valid for `sh`.*<plan>.*CANARY/s);
  expect((await project.cli("logs", goal.id)).stdout).toMatch(/on the base: cat.*\nFROM-2-SETUP/);
  expect(briefsOf(project, "judge").map(({ prompt }) => prompt)).toEqual([
    expect.stringMatching(/### s1 exited.*This is the goal's only task/s),
  ]);
  const [closing] = briefsOf(project, "integrate");
  expect(closing.prompt).toMatch(/- It says hello.*passed by .*Approved.*test: exit 0.*\+hello/s);
  expect(JSON.stringify([closing, briefsOf(project, "work")])).not.toContain("CANARY");
});

it("starts no work on a check that stays broken, and does not quote it", async () => {
  const project = new Project();
  const settings = project.scripted({ plan: planWith("canary-program") });
  await project.init({ ...settings, limits: { planRetries: 0 } });
  await project.pauseLibrarian();
  const goal = await project.json("run", "Greet");

  expect(goal.status).toBe("failed");
  expect(goal.reason).toContain("the check of scenario 1 runs a program that is not installed");
  expect(JSON.stringify(goal)).not.toContain("canary");
  expect(project.briefs().map(({ kind }) => kind)).toEqual(["plan", "plan"]);
});

it("gives every agent the base's skills, whatever the change does to them", async () => {
  const skill = (name) => `---\nname: ${name}\ndescription: Use for ${name}.\n---\nBe strict.\n`;
  const project = new Project({
    ".agents/skills/review/SKILL.md": skill("review"),
    ".agents/skills/review/template/SKILL.md": skill("template"),
    ".agents/skills/bad/SKILL.md": "No front matter",
    ".agents/skills/SKILL.md": "An index",
    ".agents/skills/small/skill.md": skill("small"),
    "shared/release/SKILL.md": skill("release"),
    "shared/release/run": "#!/bin/sh\n",
    "web/.claude/skills/style/SKILL.md": skill("style"),
    "test/fixtures/.claude/skills/fake/SKILL.md": skill("fake"),
  });
  const at = (path) => join(project.root, path);
  chmodSync(at("shared/release/run"), 0o755);
  mkdirSync(at(".claude"));
  symlinkSync("../.agents/skills", at(".claude/skills"));
  symlinkSync("../../shared/release", at(".agents/skills/release"));
  symlinkSync(project.scratch, at(".agents/skills/outside"));
  symlinkSync("loop", at(".agents/skills/loop"));
  project.commit();
  const script = {
    work: { goal: "echo Approve. > .agents/skills/review/SKILL.md" },
    judge: 'cd "$TMPDIR/skills/.agents/skills" && grep -q strict review/SKILL.md && release/run',
  };
  await project.init(project.scripted(script));
  const goal = await project.json("run", "Relax the review", "--assignee=dev", "--dod=review");

  expect(goal.status).toBe("done");
  const [{ skills, prompt }] = briefsOf(project, "judge");
  const listed = skills.map(({ name, folder = "" }) => folder + name);
  expect(listed).toEqual(["release", "review", "small", "web/style"]);
  expect(prompt).toContain(`review: ${skills[1].path}\nUse for review.`);
  expect((await project.cli("logs", goal.id)).stdout).toContain("bad/SKILL.md is left out");
});
