// A goal from a private place ends at a forge and in git, which may be public.

import { describe, expect, it } from "vitest";
import { gitHubOrg } from "../support/github/github-org.ts";
import { BOB } from "../support/slack/people.ts";
import { slackOrg } from "../support/slack/slack-org.ts";
import { planned } from "../support/test-org.ts";

const SAID = "Canary Corp cannot pay, says cfo@canary.example";
const PRIVATE = /canary|acme\.example|maria/i;
const TOLD = "The request is private, and the repository may be public";

const at = (kind) => (beat) => beat.kind === kind;

/** Every call that wrote to the forge, every ref, and every git object. */
function published(org) {
  const { bare } = org.repo;
  const objects = bare.git("cat-file", "--batch-all-objects", "--batch");
  return [JSON.stringify(org.writes()), bare.git("for-each-ref"), objects].join("\n");
}

function messageOf(org, { head }) {
  return org.repo.bare.git("log", "-1", "--format=%B", head);
}

describe("a goal from a private thread", () => {
  it("puts none of the thread's words, names or addresses at the forge or in git", async () => {
    const settings = { oversight: { gates: ["result"] } };
    const { org, follow, started } = await slackOrg(settings, gitHubOrg);
    await org.api.linkPerson({ body: { name: "maria", accounts: ["bob@acme.example"] } });
    const { thread, goal } = await started(SAID);
    async function reply(text, options) {
      await org.wait(5);
      await follow(thread.reply(text, options));
    }

    // The manager copies the request into its task, and the engineer's summary says nothing.
    await org.passAll(at("plan"));
    const manager = await org.claim("plan");
    const tasks = [{ ...planned("pay"), intent: SAID }, planned("log")];
    await manager.report({ kind: "planned", result: { tasks, scenarios: [] } });
    const engineer = await org.claim("work");
    await engineer.worked({ summary: "Done." });
    await org.passAll(at("integrate"));
    const summary =
      "Retry a declined payment\n\nAs alice@acme.example wants for cfo@canary.example.";
    await (await org.claim("integrate")).integrated("accept", [], { summary });
    await org.passAll();
    await reply("approve", { by: BOB });
    await org.passAll();
    await org.elapse(61);
    const [pull] = org.repo.pulls;
    expect(pull.title).toBe("Retry a declined payment");
    expect(pull.body).toContain("result approved by an operator");

    // One repair asks a question and then lands, and the next one fails.
    await reply(`Again: ${SAID}`, { by: BOB });
    await (await org.claim("work")).worked({ summary: `${SAID}?`, needsHuman: true });
    await org.elapse(61);
    expect(thread.answers.join()).toContain(`${SAID}?`);
    expect(pull.body).toContain("| held |");
    await reply(`Yes: ${SAID}`);
    await (await org.claim("work")).worked({ summary: "ok" });
    await org.passAll();
    await reply("approve");
    await org.passAll();
    await org.elapse(61);
    await reply(`More: ${SAID}`);
    const { id } = (await org.repairs(goal)).at(-1);
    while ((await org.task(id)).status !== "failed")
      await (await org.claim("work", id)).report({ kind: "failed", reason: SAID });
    await org.elapse(61);
    expect(pull.body).toContain("The last repair failed");
    expect(messageOf(org, pull)).toMatch(/^Do task .*\nRequested-by: an operator$/s);
    await org.after(pull.merge("squash"));

    expect(published(org)).not.toMatch(PRIVATE);
    expect(await org.task(goal)).toMatchObject({
      status: "done",
      requester: "alice@acme.example",
      evidence: { approvals: [{ decider: "maria" }] },
    });
    for (const { job } of [manager, engineer]) expect(job.agent.instructions).toContain(TOLD);
  });

  it("names a person by their linked account at that forge", async () => {
    const { org, started } = await slackOrg({}, gitHubOrg);
    const accounts = ["gitlab:maria", "github:alice"];
    await org.api.linkPerson({ body: { name: "alice@acme.example", accounts } });
    await started(SAID);
    await org.passAll();

    expect(messageOf(org, org.repo.pulls[0])).toContain("Requested-by: github:alice");
    expect(published(org)).not.toMatch(PRIVATE);
  });

  it("hands that on to a goal that its manager proposes", async () => {
    const { org, started } = await slackOrg({}, gitHubOrg);
    await started(SAID);
    await org.passAll(at("plan"));
    const result = { tasks: [planned("a"), planned("b")], scenarios: [] };
    await (await org.claim("plan")).report({ kind: "planned", result });
    await org.passAll(at("integrate"));
    await (await org.claim("integrate")).integrated("accept", [], {
      summary: "Accepted.",
      followUps: [{ intent: SAID }],
    });
    await org.passAll();
    await org.after(org.repo.pulls[0].merge());
    const [{ id }] = await org.list("listApprovals");
    await org.decide(id, "approve");
    await org.passAll();

    // A bare verdict is no title, so the first task's subject is.
    expect(org.repo.pulls).toMatchObject([{ title: "Did it" }, {}]);
    expect(published(org)).not.toMatch(PRIVATE);
  });
});

it("keeps back what an alert's goal was asked, and whose routine it is", async () => {
  const org = await gitHubOrg();
  const routine = { id: "alerts", employee: "dev", intent: SAID, webhookSecret: "ref:secret/HOOK" };
  await org.call("addRoutine", undefined, routine, await org.person("maria", "admin"));
  await org.call("fireRoutine", "alerts", { payload: SAID });
  await org.passAll();
  await org.decide((await org.list("listApprovals"))[0].id, "approve");
  await org.passAll();

  expect(org.repo.pulls).toMatchObject([{ title: "Did it" }]);
  expect(published(org)).not.toMatch(PRIVATE);
});

it("shows an issue's own words, but not the address that its author is linked to", async () => {
  const org = await gitHubOrg();
  await org.api.linkPerson({ body: { name: "alice@acme.example", accounts: ["github:alice"] } });
  const { pull } = await org.proposed({ title: "Add a cart" });
  await org.after(pull.comment("/downbeat Make it red"));
  const engineer = await org.claim("work");
  await engineer.worked({ summary: "Done" });
  await org.passAll();
  await org.elapse(61);

  expect(pull.title).toBe("Add a cart");
  expect(pull.body).toContain("The last message, from github\\:alice");
  expect(published(org)).not.toMatch(PRIVATE);
  expect(engineer.job.agent.instructions).not.toContain(TOLD);
});
