import { describe, expect, it } from "vitest";
import { checkServices } from "../../shared/services/checks.ts";
import { httpServer } from "../support/http.ts";
import { BOB, MALLORY, MENTION, OTHER_BOT } from "../support/slack/people.ts";
import { slackOrg } from "../support/slack/slack-org.ts";
import { planned } from "../support/test-org.ts";

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

async function plan(org, goal) {
  await org.pass("baseline");
  const result = { tasks: [planned("a")], scenarios: [] };
  await (await org.claim("plan", goal)).report({ kind: "planned", result });
}

/** A goal that waits for the approval of its result. */
async function gated() {
  const place = await slackOrg({ oversight: { gates: ["result"] } });
  const { thread, goal } = await place.started();
  await place.org.passAll();
  return { ...place, thread, goal };
}

describe("a goal's thread", () => {
  it("has one status that is edited in place, and then the result", async () => {
    const { org, started } = await slackOrg();
    const { thread, goal } = await started();
    const [{ ts }] = thread.replies;
    await plan(org, goal);
    await org.wait(61);
    expect(thread.answers).toEqual(matching(/^Downbeat: at work.*\na: Build a · working · /s));

    await org.passAll();
    expect(thread.replies[0].ts).toBe(ts);
    expect(thread.answers).toEqual(
      matching(
        /^Downbeat: done.*spent$/s,
        /^Downbeat: done, on the branch downbeat\/[^\n]*\nDid it\nTo ask for more, mention Downbeat here.$/,
      ),
    );
  });

  it("is asked a question, which a reply answers", async () => {
    const { org, follow, started, messages } = await slackOrg();
    const { thread, goal } = await started();
    await plan(org, goal);
    await (await org.claim("work")).worked({ needsHuman: "Euros, <!channel>?" });
    expect(thread.answers).toEqual(matching(/^Downbeat: /, /^Held\nEuros, <!channel>\?\nAnswer/));

    await follow(thread.reply("Dollars", { by: MALLORY }));
    await follow(thread.reply(`Euros, says <@${BOB}> &amp; me`));
    expect(await messages(goal)).toMatchObject([
      { from: "alice@acme.example", text: "Euros, says @bob & me" },
    ]);
    expect([(await org.task(goal)).hold, thread.answers.length]).toEqual([undefined, 2]);
  });

  it("takes a command with a mention at either end, or as it was copied", async () => {
    const { org, follow, started } = await slackOrg();
    const { thread, goal } = await started();
    const statuses = [];
    for (const text of [`${MENTION}: cancel`, `retry ${MENTION}`, "`cancel`"]) {
      await org.wait(5);
      await follow(thread.reply(text));
      statuses.push((await org.task(goal)).status === "cancelled");
    }
    expect(statuses).toEqual([true, false, true]);
  });

  it("shows a command's output only in a direct message, and elsewhere says where to read it", async () => {
    const { org, slack, started } = await slackOrg();
    const said = [];
    for (const kind of ["im", "mpim", "groups", "channels"]) {
      await org.wait(1);
      const channel = slack.channel(kind, { kind });
      const { thread, goal } = await started("Add a cart", { channel });
      await org.passAll(({ kind }) => kind !== "baseline");
      while ((await org.task(goal)).status !== "failed")
        await (await org.claim("plan", goal)).report({ kind: "failed", reason: "It broke." });
      const all = JSON.stringify(thread.replies);
      said.push(["It broke", `downbeat show ${goal}`].findIndex((text) => all.includes(text)));
      expect(thread.answers.at(-1)).toContain("failed");
    }
    expect(said).toEqual([0, 1, 1, 1]);
  });

  it("does not take another app's copy of a marker for its own", async () => {
    const { org, dev, started } = await slackOrg();
    const { thread } = await started();
    const [status] = thread.replies;
    dev.messages = dev.messages.filter((one) => one !== status);
    await thread.reply("A copy", { by: OTHER_BOT, blocks: status.blocks });
    await org.passAll();
    expect([thread.replies[0].text, thread.answers.length]).toEqual(["A copy", 2]);
  });
});

describe("an approval", () => {
  it("has buttons that only an operator can use, and that go once it is decided", async () => {
    const { org, slack, follow, thread, goal } = await gated();
    expect(thread.answers).toEqual(matching(/needs a person/, /^Held.*\[Approve\] \[Deny\]$/s));
    await follow(thread.press("Approve", { by: MALLORY }));
    expect((await org.task(goal)).status).toBe("held");

    await follow(thread.press("Approve", { by: BOB }));
    await follow(slack.post.last("block_actions").send());
    await org.passAll();
    expect(await org.list("listApprovals", { status: "all" })).toMatchObject([
      { status: "approved", decider: "bob@acme.example" },
    ]);
    expect(thread.answers).toEqual(
      matching(/done/, /\nThis no longer waits for an answer.$/, /is not among/, /^Downbeat: done/),
    );
  });

  it("is not decided by the stale button of an earlier one", async () => {
    const { org, follow, thread, goal } = await gated();
    const among = structuredClone(thread.replies);
    await follow(thread.press("Deny"));
    await org.wait(5);
    await follow(thread.reply("retry"));
    await org.passAll();
    const { hold } = await org.task(goal);
    expect(hold.reason).toBe("approval");

    await follow(thread.press("Approve", { among }));
    expect((await org.task(goal)).hold).toEqual(hold);
    expect(thread.answers.at(-1)).toContain("for a decision here. It was already denied.");
    expect(thread.answers.filter((text) => text.includes("[Approve]"))).toHaveLength(1);
  });
});

describe("trouble at Slack", () => {
  it.each(["lost", 503, "internal_error", "invalid_auth"])(
    "loses and doubles no message: %s",
    async (fault) => {
      const { org, slack, follow, started } = await slackOrg({ oversight: { gates: ["result"] } });
      const tried = new Set();
      slack.fault = ({ method, args }) => {
        const call = `${method} ${args.ts} ${/"block_id":"[^"]+"/.exec(args.blocks)}`;
        return !tried.has(call) && tried.add(call) && fault;
      };
      const settle = async () => {
        for (const _ of Array(8)) await org.wait(300);
      };
      const { thread } = await started();
      await settle();
      await org.passAll();
      await settle();
      await follow(thread.press("Approve"));
      await settle();
      await org.passAll();
      await settle();
      expect(thread.answers).toEqual(
        matching(/done.*spent$/s, /no longer waits/, /^Downbeat: done/),
      );
    },
  );

  it("waits out a rate limit for as long as Slack says, while the work goes on", async () => {
    const { org, slack, started } = await slackOrg();
    const { thread, goal } = await started();
    const faults = [429];
    slack.fault = () => faults.pop();
    const asked = slack.requests.length;
    await org.passAll();
    await org.wait(119);
    expect([(await org.task(goal)).status, slack.requests.length]).toEqual(["done", asked + 1]);
    await org.wait(2);
    expect(thread.answers).toEqual(matching(/done/, /done/));
  });

  it("tells the goal once that the app was put out of the channel", async () => {
    const { org, dev, started } = await slackOrg();
    const { goal } = await started();
    dev.isMember = false;
    await org.passAll();
    expect([(await org.task(goal)).status, await org.told("service.failed", goal)]).toEqual([
      "done",
      ["Slack refused chat.update: not_in_channel. Invite the app to the channel."],
    ]);
  });
});

describe("doctor", () => {
  it.each(["<h1>Sign in</h1>", "null", "{}"])(
    "knows that %s is no answer of Slack's",
    async (body) => {
      const { url } = await httpServer((_, response) => response.end(body));
      const { org } = await slackOrg({ slack: { apiUrl: url } });
      const [{ detail }] = await checkServices(org.ports, "http://127.0.0.1");
      expect(detail).toBe("The answer to auth.test is not Slack's. Check `slack.apiUrl`.");
    },
  );

  it.each([
    ["ok", "it signs in as @downbeat, in Acme", () => {}],
    ["failed", "invalid_auth. `slack.token` must be", ({ secrets }) => secrets.put("BOT", "old")],
    ["failed", "downbeat secret set BOT", ({ secrets }) => secrets.remove("BOT")],
    ["failed", "expires within 12 hours", ({ secrets }) => secrets.put("BOT", "xoxe.xoxb-1")],
    [
      "failed",
      "Use the app's bot token",
      (_, slack) => Object.assign(slack, { identity: { bot_id: undefined } }),
    ],
    [
      "failed",
      "install it again: app_mentions:read.",
      (_, slack) => Object.assign(slack, { scopes: slack.scopes.slice(1) }),
    ],
  ])("finds it %s: %s", async (status, detail, spoil) => {
    const { org, slack } = await slackOrg();
    await spoil(org.ports, slack);
    expect(await checkServices(org.ports, "http://127.0.0.1")).toEqual([
      { name: "Slack", status, detail: expect.stringContaining(detail) },
    ]);
  });
});
