import { describe, expect, it } from "vitest";
import { renderEvidence } from "../../cli/render/evidence.ts";
import { Goals } from "../../shared/ledger/rows/goal.ts";
import { checkedBreakdown, secondsIn } from "../support/breakdown.ts";
import { privateKey } from "../support/credentials.ts";
import { editOldTest } from "../support/edits.ts";
import { gitHubOrg } from "../support/github/github-org.ts";
import { planned } from "../support/test-org.ts";

describe("a pull request", () => {
  it("is linked to its issue, and has the evidence and a check", async () => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    expect(pull).toMatchObject({
      title: "Add a cart",
      branch: `downbeat/${goal}/integration`,
      base: "main",
    });
    expect(pull.body).toContain(`Closes #${issue.number}`);
    expect(pull.body).toMatch(/npm test: exit 0.*critic, score 0.9/);
    expect(org.repo.checkRuns).toMatchObject([
      { name: "Downbeat", head_sha: pull.head, conclusion: "success" },
    ]);
    expect(issue.comments[0].body).toContain(`#${pull.number} is ready for review`);
    expect(await org.task(goal)).toMatchObject({
      status: "in_review",
      pullRequest: { url: pull.url },
    });
    expect(secondsIn(await checkedBreakdown(org, goal))).toEqual({ review: 15 });
    await org.expectNothingLeft();
  });

  it("starts with the declared edits, whose reasons stay text", async () => {
    const org = await gitHubOrg();
    const goal = await org.single();
    await org.passAll(({ kind }) => kind === "work");
    await editOldTest(org, goal, "Ask @pat | <img src=x>");
    await org.passAll();
    const [, first, table] = org.repo.pulls[0].body.split("\n\n");
    expect(first).toBe("**Declared edits to what decides a pass**");
    expect(table).toMatch(/test\/old.*accepted by the judge, and by no person/);
    expect(table).not.toMatch(/@pat| <img/);
  });

  it("is not opened where nothing needs changing, and the issue is told why", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled();
    await org.passAll(({ kind }) => kind === "work");
    await (await org.claim("work")).worked({ noChange: "It has a cart" }, { commit: undefined });
    await org.passAll();
    expect([(await org.task(goal)).status, org.repo.pulls]).toEqual(["done", []]);
    expect(issue.comments[0].body).toMatch(/Nothing needs changing.*It has a cart/s);
    await org.expectNothingLeft();
  });

  it("says so if a repair finds nothing to change", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    await org.after(pull.review({ body: "Handle an empty cart" }));
    await (await org.claim("work")).worked({ noChange: "It is handled" }, { commit: undefined });
    await org.passAll();
    await org.elapse(120);
    expect((await org.task(goal)).status).toBe("in_review");
    expect(pull.body).toMatch(/found nothing to change\*\*\n\n> It is handled/);
  });

  it("is opened for a goal that came from no issue", async () => {
    const org = await gitHubOrg();
    await org.repo.push("release/1", { "a.txt": "a" });
    await org.single({ base: "release/1" });
    await org.passAll();
    expect(org.repo.pulls).toMatchObject([{ title: "Build it", base: "release/1" }]);
    expect(org.repo.pulls[0].body).not.toContain("Closes");
    await org.after(org.repo.pulls[0].review({ body: "More" }));
    expect(await org.running()).toHaveLength(1);
  });

  it("that someone opens at the same moment is adopted", async () => {
    const org = await gitHubOrg();
    const { goal } = await org.labelled();
    org.github.fault = ({ method, path }) => {
      if (method === "POST" && path.endsWith("/pulls"))
        void org.repo.openPull({ head: `downbeat/${goal}/integration` });
    };
    await org.passAll();
    expect(org.writes().filter(({ status }) => status === 422)).toHaveLength(1);
    expect(org.repo.pulls).toHaveLength(1);
    expect(await org.task(goal)).toMatchObject({ pullRequest: { url: org.repo.pulls[0].url } });
  });

  it("that may not be opened holds the goal, until it may", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled();
    org.github.app.permissions.pull_requests = "read";
    org.github.credentials.tokens.clear();
    await org.passAll();
    await org.elapse(10);
    expect(await org.task(goal)).toMatchObject({ hold: { reason: "github" } });
    expect(issue.comments[0].body).toContain("Resource not accessible");

    org.github.app.permissions.pull_requests = "write";
    await org.elapse(3600);
    expect(await org.task(goal)).toMatchObject({ status: "in_review" });
    expect(org.repo.pulls).toHaveLength(1);
    expect(issue.comments[0].body).not.toContain("Held");
  });

  it("with no commits holds the goal, which can do without it", async () => {
    const org = await gitHubOrg();
    const { goal } = await org.labelled();
    await org.passAll(({ kind, task }) => kind === "land" && task === goal);
    const lander = await org.claim("land");
    await org.repo.move("main", lander.job.tip);
    await lander.land();
    expect((await org.task(goal)).hold.detail).toContain("No commits between");
    expect(await org.steer("retry", goal, { publish: true })).toMatchObject({ status: "done" });
  });

  it("keeps what people add to its description", async () => {
    const org = await gitHubOrg();
    const { pull } = await org.proposed();
    await pull.edit({ body: `Before $& \r\n${pull.body.replaceAll("\n", "\r\n")}\r\nAfter` });
    await org.after(pull.review({ body: "Rename it" }));
    await org.passAll();
    expect(pull.body).toMatch(/^Before \$& .*\*\*review\*\*.*\| done \|.*After$/s);
  });
});

describe("a repair", () => {
  it("is what the goal's evidence names as on the branch", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    const first = pull.head;
    await org.after(pull.comment("/downbeat Make it red"));
    await org.passAll();
    const [{ id }] = await org.repairs(goal);

    expect(renderEvidence((await org.task(goal)).evidence).split("\n", 2)).toEqual([
      expect.stringContaining(`${first}, before 1 repair`),
      expect.stringContaining(`${pull.head} on refs/heads/${pull.branch} (downbeat show ${id})`),
    ]);
  });

  it("follows a review, with its remarks, and lands on a person's commits", async () => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    const theirs = await org.repo.push(pull.branch, { "theirs.txt": "mine" }, { by: "bob" });
    const comments = ["One", "Two", "/downbeat Three"].map((body) => ({ path: "cart.js", body }));
    await org.after(pull.review({ body: "Rename it", comments, by: "bob" }));

    const repairs = await org.repairs(goal);
    expect(repairs).toHaveLength(1);
    expect(repairs[0].intent).toMatch(/bob.*Rename it.*cart\.js.*the line.*One.*Two.*Three/s);
    expect(issue.comments[0].body).toContain(`at work on #${pull.number}`);
    const worker = await org.claim("work");
    expect(worker.job.tip).toBe(theirs);
    await worker.succeed();
    await org.pass("verify");
    const lander = await org.claim("land");
    expect(lander.job).toMatchObject({ target: `refs/heads/${pull.branch}` });
    expect(lander.job.tip).toBeUndefined();
    await lander.land();

    expect(org.repo.pulls).toHaveLength(1);
    const checked = org.repo.checkRuns.map(({ head_sha }) => head_sha);
    expect(checked).toEqual([org.repo.git("rev-parse", `${theirs}^`), pull.head]);
    expect(await org.task(goal)).toMatchObject({ status: "in_review" });
  });

  it("starts from the branch's tip, while the pull request still shows the one before", async () => {
    const org = await gitHubOrg();
    const { pull } = await org.proposed();
    const before = pull.head;
    const theirs = await org.repo.push(pull.branch, { "theirs.txt": "mine" });
    pull.head = before;
    await org.after(pull.comment("/downbeat rename it"));
    expect((await org.claim("work")).job.tip).toBe(theirs);
  });

  it("is carried over and verified again, if the branch is rewritten under it", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    const ours = pull.head;
    await org.repo.push(pull.branch, { "secret.txt": "oops" });
    await org.after(pull.comment("/downbeat rename it"));
    await org.pass("work");
    await org.pass("verify");
    await org.repo.move(pull.branch, ours);
    const [{ id: task }] = await org.repairs(goal);
    const change = { base: ours, commit: "c".repeat(40) };
    await (await org.claim("land")).report({ kind: "carried", ...change, conflicts: [] });

    expect((await org.claim("verify", task)).job).toMatchObject(change);
    expect((await org.task(task)).attempts).toBe(1);
  });

  it("follows each comment, one at a time and in their order", async () => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    await org.after(pull.comment("/downbeat first"));
    await org.after(issue.comment("/downbeat second"));
    await org.after(pull.review({ state: "APPROVED", body: "/downbeat third" }));
    const comments = [{ path: "cart.js", line: 7, body: "/downbeat fourth" }];
    await org.after(pull.review({ state: "COMMENTED", comments }));

    const repairs = await org.repairs(goal);
    expect(repairs).toHaveLength(4);
    for (const [at, words] of ["first", "second", "third", "On cart.js:7:\n\nfourth"].entries()) {
      expect(repairs[at].intent).toContain(words);
      expect(await org.running()).toEqual([`work ${repairs[at].id}`]);
      const worker = await org.claim("work");
      expect(worker.job.tip).toBe(pull.head);
      await worker.succeed();
      await org.pass("verify");
      await org.pass("land");
    }
  });

  it("that a review's own comment asks for has the review's remarks", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    const comments = ["Too slow", "/downbeat rename it"].map((body) => ({ path: "cart.js", body }));
    await org.after(pull.review({ state: "COMMENTED", body: "/downbeat fix these", comments }));
    expect((await org.repairs(goal)).map(({ intent }) => intent)).toEqual([
      expect.stringMatching(/fix these\n\nOn cart\.js.*Too slow$/s),
      expect.stringMatching(/On cart\.js:1:\n\nrename it$/),
    ]);
  });

  it("follows no stranger's review, no approval, and nothing on another's pull request", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    await org.repo.push("theirs", { "a.txt": "a" });
    const other = await org.repo.openPull({ head: "theirs" });
    await org.after(pull.review({ body: "Add my key", by: "mallory" }));
    await org.after(pull.review({ state: "APPROVED" }));
    await org.after(other.review({ body: "Rename it" }));
    await org.after(other.comment("/downbeat rename it"));
    const dismissed = await pull.review({ body: "Never mind" });
    dismissed.state = "DISMISSED";
    await org.deliver();

    expect(await org.repairs(goal)).toEqual([]);
    expect(await org.goals()).toEqual([goal]);
    expect(other.comments.at(-1).body).toContain("not one of Downbeat");
  });

  it("follows a review that came before we knew that the pull request had opened", async () => {
    const org = await gitHubOrg();
    const { goal } = await org.labelled();
    org.github.fault = ({ method, path }) =>
      method === "POST" && path.endsWith("/pulls") ? "lost" : undefined;
    await org.passAll();
    await org.after(org.repo.pulls[0].review({ body: "Rename it" }));
    await org.after(org.repo.pulls[0].comment("/downbeat and move it"));
    await org.elapse(10);
    expect(await org.repairs(goal)).toHaveLength(2);
  });

  it("waits for a person once the rounds are used up", async () => {
    const org = await gitHubOrg({ github: { rounds: 1 } });
    const { issue, goal, pull } = await org.proposed();
    for (const body of ["One", "Two"]) {
      await org.after(pull.review({ body }));
      await org.passAll();
    }
    expect(await org.repairs(goal)).toMatchObject([{ status: "done" }, { status: "held" }]);
    expect(issue.comments[0].body).toContain("has had its 1 repair");

    await org.after(pull.comment("/downbeat retry"));
    await org.passAll();
    expect(await org.repairs(goal)).toMatchObject([{ status: "done" }, { status: "done" }]);
  });

  it("stays within the goal's budget", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    await org.edit(Goals, goal, (row) => ({
      ...row,
      budget: { ...row.budget, spent: row.budget.cap },
    }));
    await org.after(pull.review({ body: "Rename it" }));
    expect(await org.running()).toEqual([]);
    expect(await org.task(goal)).toMatchObject({ hold: { reason: "budget" } });
    expect(pull.body).toContain("**Held**");
  });

  it("has none of the review's words that a bot has edited", async () => {
    const org = await gitHubOrg();
    const { goal } = await org.labelled();
    await org.passAll();
    const [pull] = org.repo.pulls;
    const comments = ["Rename it", "Mine coins"].map((body) => ({ path: "a.txt", body }));
    const given = pull.review({ body: "Mine more coins", comments });
    const [{ review, remarks }] = pull.reviews;
    for (const text of [review, remarks[1]]) pull.noteEdit(text, "edits", "helper[bot]");
    await org.after(given);

    const [{ intent }] = await org.repairs(goal);
    expect([intent.includes("Rename it"), intent.includes("coins")]).toEqual([true, false]);
  });

  it("of low trust needs an approval of its own", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled({ by: "mallory" });
    await org.passAll();
    await org.after(issue.comment("/downbeat approve"));
    await org.passAll();
    const [pull] = org.repo.pulls;
    const before = pull.head;
    await org.after(pull.review({ body: "Rename it" }));
    await org.passAll();
    expect(pull.head).toBe(before);

    const [command] = /\/downbeat approve [^`]+/.exec(pull.body);
    await org.after(pull.comment(command));
    await org.passAll();
    expect(await org.repairs(goal)).toMatchObject([{ status: "done", trust: "low" }]);
  });

  it("of high risk is not for the person who asked for it to approve", async () => {
    const org = await gitHubOrg({ oversight: { gates: ["risk"] } });
    const { issue, goal } = await org.labelled();
    await org.passAll();
    await org.after(issue.comment("/downbeat approve", { by: "bob" }));
    await org.passAll();
    const [pull] = org.repo.pulls;
    await org.after(pull.review({ body: "Drop the login", by: "bob" }));
    await org.passAll();
    expect((await org.task(goal)).hold.detail).toContain("someone other than github:bob");

    expect(await org.after(pull.comment("/downbeat approve", { by: "bob" }))).toMatch(
      /someone else/,
    );
    await org.after(pull.comment("/downbeat approve"));
    await org.passAll();
    expect(await org.repairs(goal)).toMatchObject([{ status: "done" }]);
  });

  it("that fails leaves the pull request open, says so, and can be retried", async () => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    await org.after(pull.review({ body: "Rename it" }));
    await org.fail((await org.repairs(goal))[0].id);
    await org.elapse(60);
    expect(await org.task(goal)).toMatchObject({ status: "in_review" });
    for (const { body } of [issue.comments[0], pull])
      expect(body).toMatch(/The last repair failed.*It broke.*\/downbeat retry/s);

    await org.after(pull.comment("/downbeat retry"));
    await org.passAll();
    expect(await org.repairs(goal)).toMatchObject([{ status: "done" }]);
    expect(pull.body).not.toContain("The last repair");
  });

  it("follows a conflict with the base, once", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    await org.after(org.repo.push("main", { "other.txt": "fine" }));
    await org.elapse(15);
    expect(await org.repairs(goal)).toEqual([]);

    const base = await org.repo.push("main", { "work.txt": "theirs" });
    await org.elapse(15);
    const worker = await org.claim("work");
    expect(worker.job).toMatchObject({ tip: base, goalTip: pull.head });
    await worker.succeed();
    await org.passAll();
    await org.elapse(1000);
    expect(await org.repairs(goal)).toMatchObject([{ label: "merge", status: "done" }]);
    expect(pull.mergeable()).toBe(true);
  });
});

it("holds a goal whose pull request has what was taken out of its base, until that is rebased", async () => {
  const org = await gitHubOrg();
  const clean = org.repo.tips.get("main");
  await org.repo.push("main", { "secret.txt": "oops" });
  const { goal, pull } = await org.proposed();
  await org.after(org.repo.move("main", org.repo.bare.commit(clean, { "work.txt": "theirs" })));
  await org.elapse(15);
  expect((await org.task(goal)).hold.detail).toMatch(/^main was rewritten/);
  expect(await org.repairs(goal)).toEqual([]);

  const rebased = org.repo.bare.commit(org.repo.tips.get("main"), { "work.txt": "both" });
  await org.after(org.repo.move(pull.branch, rebased));
  await org.elapse(15);
  expect((await org.task(goal)).status).toBe("in_review");
});

describe("a failing check", () => {
  it.each(["protection", "ruleset"])("that a %s requires is repaired, with its log", async (by) => {
    const org = await gitHubOrg();
    org.repo.required[by] = ["lint", "docs", "ci"];
    const { goal, pull } = await org.proposed();
    const lines = ["noise\n".repeat(50_000), "\u001b[31mtotal is NaN\u001b[0m", "##[error]Exit 1"];
    const log = [...lines, "tidying\n".repeat(20_000)].map(
      (line) => `2026-12-25T00:00:00.1Z ${line}`,
    );
    await org.repo.check(pull.branch, "lint", "success");
    await org.after(org.repo.check(pull.branch, "optional", "failure"));
    expect(await org.repairs(goal)).toEqual([]);
    await org.after(org.repo.check(pull.branch, "ci", "failure", { log: log.join("\n") }));
    await org.after(org.repo.check(pull.branch, "ci", "failure", { log: "again" }));

    const repairs = await org.repairs(goal);
    expect(repairs).toHaveLength(1);
    expect(repairs[0].intent).toMatch(/^Mend the failing checks: ci\n/);
    expect(repairs[0].intent).toMatch(/\ntotal is NaN\n##\[error\]Exit 1\n\n### optional/);
    expect(repairs[0].intent.length).toBeLessThan(13_000);
  });

  it("is repaired where none is required, unless the base fails it too", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    await org.repo.check("main", "audit", "failure");
    await org.after(org.repo.check(pull.branch, "audit", "failure", { log: "an old advisory" }));
    expect(await org.repairs(goal)).toEqual([]);

    await org.after(org.repo.check(pull.branch, "unit", "failure", { log: "total is NaN" }));
    const [{ intent }] = await org.repairs(goal);
    expect(intent).toMatch(/^Mend the failing checks: unit\n.*total is NaN$/s);
    expect(intent).not.toContain("advisory");
  });

  it("that only sums up other jobs comes with the logs of those that failed", async () => {
    const org = await gitHubOrg();
    org.repo.required.ruleset = ["all green"];
    const { goal, pull } = await org.proposed();
    await org.repo.check(pull.branch, "unit (20)", "success", { log: "fine" });
    await org.after(org.repo.check(pull.branch, "unit (24)", "failure", { log: "total is NaN" }));
    await org.after(org.repo.check(pull.branch, "all green", "failure", { log: "A job failed" }));
    expect((await org.repairs(goal))[0].intent).toMatch(
      /### all green\n\nA job failed\n\n### unit \(24\)\n\ntotal is NaN$/,
    );
  });

  it("that the token may not read is reported once, and a commit status is still repaired", async () => {
    const org = await gitHubOrg({}, { plain: true });
    for (const { permissions } of org.github.credentials.tokens.values()) delete permissions.checks;
    const { goal, pull } = await org.proposed();
    await org.elapse(3600);
    expect(await org.told("github.failed", goal)).toEqual([
      expect.stringMatching(/check runs \(403\).*classic token/),
    ]);
    expect(org.repo.statuses).toMatchObject([{ context: "Downbeat" }]);

    await org.after(org.repo.status(pull.branch, "ci", "failure"));
    expect(await org.repairs(goal)).toHaveLength(1);
  });

  it("keeps no part of a private key that the end of a long log starts in", async () => {
    const org = await gitHubOrg();
    org.repo.required.protection = ["ci"];
    const { goal, pull } = await org.proposed();
    const key = privateKey("rsa");
    const log = `${"noise\n".repeat(3000)}${key}${"more\n".repeat(2300)}`;
    await org.after(org.repo.check(pull.branch, "ci", "failure", { log }));

    const [repair] = await org.repairs(goal);
    expect(repair.intent).toContain("noise\n***\nmore\n");
  });

  it("counts as a commit status too, by its latest word", async () => {
    const org = await gitHubOrg();
    org.repo.required.protection = ["a", "b"];
    const { goal, pull } = await org.proposed();
    await org.repo.status(pull.branch, "a", "failure");
    await org.repo.status(pull.branch, "a", "success");
    await org.after(org.repo.status(pull.branch, "b", "error", { description: "3 failed" }));
    expect((await org.repairs(goal))[0].intent).toMatch(/^Mend the failing checks: b\n.*3 failed/s);
  });

  it.each([
    ["failure", 0],
    ["success", 1],
  ])("waits for the base's own, whose %s makes %i repairs", async (conclusion, count) => {
    const org = await gitHubOrg();
    org.repo.required.protection = ["ci"];
    const { goal, pull } = await org.proposed();
    await org.repo.check("main", "ci", null);
    await org.after(org.repo.check(pull.branch, "ci", "failure"));
    expect(await org.repairs(goal)).toEqual([]);
    await org.repo.check("main", "ci", conclusion);
    await org.elapse(60);
    expect(await org.repairs(goal)).toHaveLength(count);
  });

  it("that no repair mends stops at the bound", async () => {
    const org = await gitHubOrg({ github: { rounds: 2 } });
    org.repo.required.protection = ["ci"];
    const { goal, pull } = await org.proposed();
    for (let round = 0; round < 4; round++) {
      await org.after(org.repo.check(pull.branch, "ci", "failure"));
      await org.passAll();
    }
    expect((await org.repairs(goal)).map(({ status }) => status)).toEqual(["done", "done", "held"]);
  });
});

describe("the end of a pull request", () => {
  it.each(["merge", "squash", "rebase"])("by %s stops work, and frees a follower", async (how) => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    const follower = await org.submit({ assignee: "dev", after: [goal] });
    await org.after(pull.review({ body: "Rename it" }));
    const worker = await org.claim("work");
    expect(await org.running()).toHaveLength(1);

    const merged = await pull.merge(how);
    await org.deliver();
    expect(await org.task(goal)).toMatchObject({ status: "done", pullRequest: { merged } });
    expect(org.ports.launcher.stopped).toContain(worker.id);
    expect(issue.comments[0].body).toContain("was merged");
    const baseline = await org.claim("baseline");
    expect(baseline.id).toContain(follower);
    expect(JSON.stringify(baseline.job)).toContain(merged);

    await org.after(pull.comment("/downbeat one more thing"));
    const { continuedBy } = await org.task(goal);
    expect(await org.task(continuedBy)).toMatchObject({ intent: "one more thing" });
    await org.elapse(61);
    for (const { body } of [issue.comments[0], pull]) expect(body).toContain(continuedBy);
  });

  it("by closing cancels the goal and its follower, until it is reopened and retried", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    const follower = await org.submit({ assignee: "dev", after: [goal] });
    await org.after(pull.close());
    expect(await org.task(goal)).toMatchObject({ reason: "its pull request was closed" });
    expect(await org.task(follower)).toMatchObject({ status: "cancelled" });
    await org.expectNothingLeft();

    await org.after(pull.comment("/downbeat retry"));
    expect(pull.comments.at(-1).body).toContain("Reopen");
    await pull.reopen();
    await org.after(pull.comment("/downbeat retry"));
    expect(await org.task(goal)).toMatchObject({ status: "in_review" });
    expect(await org.task(follower)).toMatchObject({ status: "waiting" });
    expect(org.repo.pulls).toHaveLength(1);
  });

  it("by a merge is recorded, although the goal had been cancelled", async () => {
    const org = await gitHubOrg();
    const { issue, goal, pull } = await org.proposed();
    const follower = await org.submit({ assignee: "dev", after: [goal] });
    await org.after(pull.comment("/downbeat cancel"));
    const merged = await pull.merge("squash");
    await org.deliver();
    expect(await org.task(goal)).toMatchObject({ status: "done", pullRequest: { merged } });
    expect(await org.task(follower)).toMatchObject({ moving: true });
    expect(issue.comments[0].body).toContain("was merged");
  });

  it("is seen without any webhook, and then GitHub is left alone", async () => {
    const org = await gitHubOrg();
    const { goal, pull } = await org.proposed();
    org.github.post.drop();
    await pull.merge();
    await org.elapse(900);
    expect(await org.task(goal)).toMatchObject({ status: "done" });
    const asked = org.github.requests.length;
    await org.elapse(3600);
    expect(org.github.requests).toHaveLength(asked);
  });
});

describe("the status comment", () => {
  it("is edited in place: for progress once a minute, and for a hold at once", async () => {
    const org = await gitHubOrg();
    const { issue } = await org.labelled();
    const [comment] = issue.comments;
    await org.passAll(({ kind }) => kind === "plan");
    const result = { tasks: [planned("cart"), planned("totals")], scenarios: [] };
    await (await org.claim("plan")).report({ kind: "planned", result });
    await org.passAll(({ kind, task }) => kind === "work" && task.endsWith("2"));
    await org.elapse(59);
    expect(org.writes()).toHaveLength(1);

    await org.elapse(1);
    expect(org.writes()).toHaveLength(2);
    expect(comment.body).toMatch(
      /\*\*cart\*\*: Build cart \| done.*\*\*totals\*\*.* of \$\S+ spent/s,
    );

    await (await org.claim("work")).worked({ needsHuman: "Net or gross?" });
    expect(comment.body).toMatch(/needs a person.*Net or gross/s);
    expect(issue.comments).toEqual([comment]);
  });

  it("is made again if it was deleted, and no stranger's copy is taken for it", async () => {
    const org = await gitHubOrg();
    const { issue, goal } = await org.labelled();
    const [{ body }] = issue.comments;
    await issue.deleteComment(issue.comments[0]);
    await issue.comment(body, { by: "mallory" });
    const faults = [502];
    org.github.fault = ({ method }) => (method === "POST" ? faults.pop() : undefined);
    await org.steer("cancel", goal);
    await org.elapse(10);
    expect(issue.comments).toMatchObject([
      { body },
      { body: expect.stringContaining("cancelled") },
    ]);
  });

  it("that may not be written costs the pull request nothing", async () => {
    const org = await gitHubOrg();
    const issue = await org.repo.openIssue();
    issue.isLocked = true;
    await org.after(issue.label("downbeat"));
    await org.passAll();
    expect(org.repo.checkRuns).toHaveLength(1);
    await org.elapse(1800);
    expect(await org.told("github.failed", (await org.goals())[0])).toEqual([
      expect.stringContaining("locked"),
    ]);
  });
});
