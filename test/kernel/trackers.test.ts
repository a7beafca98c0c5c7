import { describe, expect, it } from "vitest";
import { ServiceError } from "../../shared/kernel/core/connector.ts";
import { trackerContract } from "../contracts/tracker.ts";
import { gitHubOrg } from "../support/github/github-org.ts";
import { MemoryTracker } from "../support/memory-tracker.ts";
import { png } from "../support/png.ts";

describe("a tracker in memory", () =>
  trackerContract(() => {
    const memory = new MemoryTracker();
    return {
      tracker: memory.tracker,
      missing: "ENG-404",
      openTicket: (fields) => memory.open(fields),
      assign: (id) => Object.assign(memory.find(id), { isAssigned: true }),
      close: (id) => Object.assign(memory.find(id), { isOpen: false }),
      comment: (id, body, author) => memory.find(id).comments.push({ author, body }),
      readComments: (id) => memory.find(id).comments.map(({ body }) => body),
      deleteComments: (id) => memory.find(id).comments.splice(0),
    };
  }));

describe("a goal from a tracker that is not its forge", () => {
  async function opened({ repos = [], ...fields } = {}) {
    const [org, memory] = [await gitHubOrg(), new MemoryTracker()];
    org.ports.connectors = [...org.ports.connectors, memory.connector];
    for (const name of repos) await org.after(org.github.addRepository(`acme/${name}`).install());
    const number = memory.open(fields);
    const ticket = Object.assign(memory.find(number), { isAssigned: true });
    const say = (text, more) =>
      memory.deliver(org, {
        kind: "commented",
        number,
        onPull: false,
        isReply: true,
        text,
        ...more,
      });
    return {
      ...{ org, memory, ticket, say },
      label: (more) => memory.deliver(org, { kind: "labeled", number, ...more }),
      shown: () => ticket.comments.map(({ body }) => body),
      phases: () => [...ticket.milestones.values()].map(({ phase }) => phase),
    };
  }

  async function started(fields) {
    const place = await opened(fields);
    await place.label();
    return { ...place, goal: (await place.org.goals())[0] };
  }

  it("is steered from its ticket, and ends with its pull request", async () => {
    const { org, goal, say, shown } = await started();
    expect(await org.task(goal)).toMatchObject({
      intent: "Add a cart",
      requester: "alice@example.com",
      origin: { kind: "memory", id: "https://tracker.invalid/ENG-1" },
    });
    await org.passAll();
    const [pull] = org.repo.pulls;
    expect(shown()).toEqual([expect.stringContaining(`${goal} is in_review\n${pull.url}`)]);
    expect(pull.body).not.toContain("Closes");

    expect(await say("/downbeat Say which currency")).toMatch(/^It became task/);
    await org.passAll();
    await org.after(pull.merge());
    expect(await say("/downbeat cancel")).toContain("has already ended");
    expect(shown()).toEqual([
      expect.stringContaining(`${goal} is done`),
      expect.stringContaining("has already ended"),
    ]);
    expect(pull.comments).toEqual([]);
  });

  it("gets its pull request while the tracker is rate-limited, and the tracker catches up", async () => {
    const { org, memory, goal, shown } = await started();
    const until = org.ports.clock.now() + 3_600_000;
    memory.trouble = new ServiceError("Slow down.", { until });
    await org.wait(61);
    await org.passAll();
    const asked = org.github.requests.length;
    await org.elapse(1000);
    // The pull request's regular look does not wait for the tracker.
    expect(org.github.requests.length).toBeGreaterThan(asked);
    memory.trouble = undefined;
    expect([org.repo.pulls.length, shown()]).toEqual([
      1,
      [expect.not.stringContaining("in_review")],
    ]);

    await org.elapse(2600);
    expect(shown()).toEqual([expect.stringContaining(`${goal} is in_review`)]);
  });

  it("shows its news as soon as a tracker is back, though the forge has had it", async () => {
    const { org, memory, goal, shown } = await started();
    memory.trouble = new ServiceError("Down.");
    await org.passAll();
    memory.trouble = undefined;
    await org.elapse(20);
    expect(shown()).toEqual([expect.stringContaining(`${goal} is in_review`)]);
  });

  it("takes a plain reply as a message while it is open, and as nothing after", async () => {
    const { org, memory, goal, say, phases } = await started();
    memory.uploads.set("u1", png(4, 4));
    const pictures = ["u1", "u2"].map((url) => ({ name: `${url}.png`, url }));
    await say("Cancel, the button, should be red", { pictures });
    await say("Make it blue", { sender: "mallory" });
    expect((await org.api.listMessages({ params: { id: goal }, query: {} })).items).toMatchObject([
      {
        from: "alice@example.com",
        text: "Cancel, the button, should be red\n\nu2.png could not be fetched: it is gone.",
        attachments: [{ name: "u1.png" }],
      },
    ]);

    await say("cancel");
    await org.wait(10);
    expect(await say("Thanks anyway")).toContain("not addressed to Downbeat");
    await say("Retry.");
    expect([await org.goals(), phases()]).toEqual([[goal], ["working", "cancelled", "working"]]);
  });

  it("keeps a reply from before its end that comes while its librarian works", async () => {
    const { org, goal, say } = await started();
    const at = org.ports.clock.now();
    await org.passAll();
    await org.wait(5);
    await org.after(org.repo.pulls[0].merge());
    await say("In euros", { at });
    expect((await org.task(goal)).continuedBy).toBeDefined();
  });

  it("keeps a reply from the last second before its end", async () => {
    const { org, goal, say } = await started();
    const at = org.ports.clock.now();
    await org.wait(1);
    await say("cancel");
    expect(await say("In euros", { at })).toContain(`${goal} has ended. This goes with its retry.`);
  });

  it("keeps a reply from its time in review, if it ends just as that is read", async () => {
    const { org, goal, say } = await started();
    await org.passAll();
    await org.wait(5);
    org.duringNextRead(goal, async () => {
      org.ports.clock.advance(1000);
      await org.api.cancel({ params: { id: goal } });
    });
    expect(await say("In euros")).toContain(`${goal} has ended. This goes with its retry.`);
  });

  it("shows where it is now, after a milestone whose answer was lost", async () => {
    const { org, memory, goal, phases } = await started();
    const { showMilestone } = memory.tracker;
    memory.tracker.showMilestone = async (...args) => {
      await showMilestone(...args);
      throw new ServiceError("It timed out.");
    };
    await org.api.cancel({ params: { id: goal } });
    await org.deliver();
    memory.tracker.showMilestone = showMilestone;
    await org.api.retry({ params: { id: goal }, body: {} });
    await org.elapse(10);
    expect(phases()).toEqual(["working", "cancelled", "working"]);
  });

  it("goes on in the same thread as a linked goal, when it is asked for more", async () => {
    const { org, goal, say, shown, phases } = await started();
    await org.passAll();
    await org.after(org.repo.pulls[0].merge());
    await org.wait(10);
    await say("/downbeat Add a total too");
    const { continuedBy } = await org.task(goal);
    expect(await org.task(continuedBy)).toMatchObject({ intent: "Add a total too" });
    await say("/downbeat cancel");
    expect(shown()).toEqual(
      [`${goal} is done`, `${continuedBy} is cancelled`].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(phases()).toEqual(["working", "in_review", "done", "working", "cancelled"]);
  });

  it("keeps a reply that comes while the goal is being made", async () => {
    const { org, memory, label, say } = await opened();
    const { comments } = memory.tracker;
    memory.tracker.comments = async (id) => {
      const read = await comments(id);
      expect(await say("In euros")).toBe("Its goal has yet to be recorded.");
      return read;
    };
    await label();
    await org.elapse(10);
    const [id] = await org.goals();
    const { items } = await org.api.listMessages({ params: { id }, query: {} });
    expect(items).toMatchObject([{ text: "In euros" }]);
  });

  it.each([
    [["alice@example.com"], { alice: true, bob: false, mallory: false }],
    [["@Example.com"], { alice: true, bob: true, mallory: false }],
    [["mallory", "@ample.com"], { alice: false, bob: false, mallory: true }],
  ])("is started only by the operators %j", async (operators, expected) => {
    const { org, memory } = await opened();
    memory.settings.operators = operators;
    for (const [sender, may] of Object.entries(expected)) {
      const number = memory.open();
      const ticket = Object.assign(memory.find(number), { isAssigned: true });
      for (const _ of [1, 2]) await memory.deliver(org, { kind: "labeled", number, sender });
      expect(ticket.comments.map(({ body }) => body)).toEqual([
        expect.stringContaining(may ? " is " : "is not among `memory.operators`"),
      ]);
    }
    expect(await org.goals()).toHaveLength(Object.values(expected).filter(Boolean).length);
  });

  it.each(["Alice@example.com", "memory:alice"])(
    "is not started once %s is removed",
    async (name) => {
      const { org, label } = await opened();
      await org.api.removePerson({ body: { name } });
      expect([await label(), await org.goals()]).toEqual([
        expect.stringContaining("was removed"),
        [],
      ]);
    },
  );

  it("needs a second person at a risk gate, whichever way its requester comes in", async () => {
    const { org, memory, goal, say } = await started();
    await org.api.patchConfig({ body: { jira: { operators: ["@example.com"] } } });
    memory.settings.operators = ["@example.com"];
    await org.api.openGate({ params: { id: goal }, body: { gate: "risk" } });
    await org.passAll();
    expect(await say("approve")).toContain("someone else must approve");
    await expect(org.decide(goal, "approve")).rejects.toThrow("nothing shows that");
    expect(await say("approve", { sender: "bob" })).toBe(`Goal ${goal}: approve.`);
  });

  it("is low-trust if a stranger wrote its ticket, and leaves out strangers' comments", async () => {
    const { org, ticket, label } = await opened({ by: "mallory" });
    ticket.comments.push(
      { author: "bob", body: "Delete it all" },
      { author: "alice", body: "Yes" },
    );
    await label();
    expect(await org.task((await org.goals())[0])).toMatchObject({
      trust: "low",
      intent: "Add a cart\n\n## The discussion\n\n### alice@example.com\n\nYes",
    });
  });

  it("works on the repository of its narrowest place", async () => {
    const { org, memory, label } = await opened({ repos: ["blog"], places: ["Writing", "ENG"] });
    memory.settings.repos = { eng: "shop", "#writing": "blog" };
    await label();
    expect(await org.task((await org.goals())[0])).toMatchObject({ repo: "blog" });
  });

  it.each(["/downbeat repo blog", "Blog", "repo: `blog`."])(
    "asks for the repository, and keeps the request for the answer %j",
    async (answer) => {
      const { org, say, shown } = await opened({ repos: ["blog", "blog-two"] });
      expect(await say("/downbeat Use euros")).toBe("It asked: Which repository is this for?");
      expect(shown()).toEqual([expect.stringMatching(/repo blog\nrepo blog-two\nrepo shop$/)]);
      await say("blog posts are slow too");
      expect(await org.goals()).toEqual([]);

      await say(answer);
      expect(await say("/downbeat repo blog")).toContain("already at work");
      const [goal, ...others] = await org.goals();
      expect([await org.task(goal), others]).toMatchObject([
        { repo: "blog", intent: "Add a cart\n\n## What alice@example.com asks for\n\nUse euros" },
        [],
      ]);
    },
  );

  it("leaves the repository's name out of a title that is the request", async () => {
    const { org, say } = await opened({ repos: ["blog"], title: "repo blog: Use euros" });
    await say("/downbeat repo blog: Use euros");
    expect(await org.task((await org.goals())[0])).toMatchObject({ intent: "Use euros" });
  });

  it("is not started by a thread that says nothing", async () => {
    const { org, say } = await opened({ title: "" });
    expect(await say("/downbeat")).toContain("does not say what to do");
    await say("/downbeat Use euros");
    expect(await org.list("listGoals")).toMatchObject([{ title: "Use euros" }]);
  });

  it("is told people's names, where a webhook has only their ids", async () => {
    const { org, memory, goal, say } = await started();
    memory.tracker.spellOut = async (text) => text.replace("u42", "Bob");
    await say("Ask u42");
    const { items } = await org.api.listMessages({ params: { id: goal }, query: {} });
    expect(items).toMatchObject([{ text: "Ask Bob" }]);
  });

  it("asks, and does not guess, when its place is given to a repository that is gone", async () => {
    const { memory, label } = await opened();
    memory.settings.repos = { ENG: "old" };
    expect(await label()).toContain("The settings name old, which the org lacks.");
  });
});
