import { describe, expect, it } from "vitest";
import { spend } from "../support/money.ts";
import { planned, testOrg } from "../support/test-org.ts";

/** A goal of one task that needed one repair, and whose librarian has been launched. */
async function repaired(org, body = {}) {
  const goal = await org.single(body);
  await org.pass("work");
  await (await org.claim("verify")).rejected("Dates must be read as UTC");
  await org.passAll(({ kind }) => kind === "learn");
  return goal;
}

async function librarian(org) {
  const runner = await org.claim("learn");
  const { id: cite } = runner.facts.study.events.find(({ type }) => type === "work.rejected");
  return { runner, cite, add: (text, more) => ({ op: "add", text, cites: [cite], ...more }) };
}

const addLesson = (org, text, domain) => org.call("addLesson", undefined, { text, domain });
const texts = async (org, query) => (await org.list("listLessons", query)).map(({ text }) => text);

describe("the librarian", () => {
  it("is not called for a clean goal, or a cancelled one", async () => {
    const org = await testOrg();
    await org.single();
    await org.passAll(({ kind }) => kind === "learn");
    const cancelled = await org.single();
    await (await org.claim("work")).report({ kind: "failed", reason: "It broke." });
    await org.steer("cancel", cancelled);
    await org.expectNothingLeft();
  });

  it("turns a repair into a lesson, which the next goal's author gets, and its judge does not", async () => {
    const org = await testOrg();
    const goal = await repaired(org);
    expect(await org.task(goal)).toMatchObject({ status: "done", moving: true, tasks: [] });
    const { runner, cite, add } = await librarian(org);
    expect(runner.facts.study.tasks[0].notes).toEqual([expect.stringContaining("read as UTC")]);
    await spend(org, runner, 0.02);
    await runner.learned([add("Read dates as UTC.")]);

    expect(await org.list("listLessons")).toMatchObject([
      { domain: "global", cites: [cite], author: "scribe", byAgent: true },
    ]);
    expect(await org.task(goal)).toMatchObject({ moving: false, spentUsd: 0.02 });
    await org.single();
    const worker = await org.claim("work");
    expect(worker.facts.lessons).toEqual(["Read dates as UTC."]);
    await worker.worked();
    expect((await org.claim("verify")).facts.lessons).toEqual([]);
  });

  it("has no repository, no variables and no git credential", async () => {
    const org = await testOrg({ env: { KEY: "ref:env/KEY" } });
    await org.call("patchRepo", "repo", { token: "ref:env/KEY" });
    await repaired(org);
    const { runner } = await librarian(org);
    expect(runner.claim.assignment.remote).toBeUndefined();
    expect(runner.claim.assignment).toMatchObject({ env: {}, secrets: [], commands: {} });
    expect(runner.claim.assignment.hidden).toEqual(["/repo"]);
    expect(await runner.api.gitCredential({})).toEqual({});
  });

  it("has each bad edit set aside with its reason, and the rest kept", async () => {
    const org = await testOrg();
    const other = await repaired(org);
    const first = await librarian(org);
    await first.runner.learned([first.add("Old.")]);
    const { id: theirs } = await addLesson(org, "A person's.");
    const goal = await repaired(org);
    const { runner, cite, add } = await librarian(org);
    await runner.learned([
      add("Invented.", { cites: [cite, `${goal}_00000999_000`] }),
      add("Out of range.", { cites: [cite.replace(/\d{3}$/, "050")] }),
      add("Bare.", { cites: [] }),
      add("Borrowed.", { cites: [first.cite] }),
      add("x".repeat(601)),
      add("Old."),
      { op: "remove", id: theirs, cites: [cite] },
      { op: "update", id: "nothing", text: "New.", cites: [cite] },
      add("Good."),
    ]);
    expect(await texts(org)).toEqual(["Old.", "A person's.", "Good."]);
    expect(await org.told("lesson.refused", goal)).toEqual(
      [
        /never happened.*Invented/,
        /never happened/,
        /cites no event/,
        new RegExp(`${other}.*another goal's`),
        /1 to 600/,
        /says that already/,
        /a person's lesson/,
        /no lesson "nothing"/,
      ].map((text) => expect.stringMatching(text)),
    );
  });

  it("updates and removes, and must make room in a full domain", async () => {
    const org = await testOrg();
    await repaired(org);
    const first = await librarian(org);
    await first.runner.learned([first.add("One."), first.add("Two.")]);
    const [one, two] = await org.list("listLessons");
    for (let at = 0; at < 23; at++) await addLesson(org, `Filler ${at}`);
    await expect(addLesson(org, "Too many")).rejects.toThrow("has its 25 lessons");

    const goal = await repaired(org);
    const { runner, cite, add } = await librarian(org);
    expect(runner.facts.study.domains).toEqual([{ name: "global", room: 0 }]);
    await runner.learned([
      add("No room."),
      { op: "update", id: one.id, text: "One, better.", cites: [cite] },
      { op: "remove", id: two.id, cites: [cite] },
      add("Room."),
    ]);
    const lessons = await org.list("listLessons");
    expect(lessons.slice(23)).toMatchObject([
      { id: one.id, text: "One, better.", cites: [cite, first.cite] },
      { text: "Room." },
    ]);
    expect(await org.told("lesson.refused", goal)).toEqual([
      expect.stringContaining("Remove one first"),
    ]);
  });

  it("neither sees a hidden scenario, nor gets one into a lesson", async () => {
    const org = await testOrg();
    const given = "the order ZX-99417-Q is refunded in full within a day";
    await org.plan([planned("a"), planned("b")], {
      scenarios: [{ given, when: "asked", then: "so", task: "b" }],
    });
    await org.passAll(({ kind, task }) => kind === "verify" && task.endsWith("-1"));
    // This note is cut only for the scenarios of its own task, which has none.
    await (await org.claim("verify")).rejected(`It is not so that ${given}`);
    await org.passAll(({ kind }) => kind === "learn");
    const { runner, add } = await librarian(org);
    expect(JSON.stringify(runner.claim)).not.toContain("ZX-99417-Q");
    await runner.learned([add(`Make sure that ${given}.`)]);
    expect(await texts(org)).toEqual(["Make sure that [hidden]."]);
  });

  it.each([
    ["gives no result", (_, runner) => runner.report({ kind: "failed", reason: "It broke." })],
    [
      "lacks its engine",
      (_, runner) => runner.report({ kind: "blocked", by: "engine", reason: "None." }),
    ],
    [
      "reaches its cap",
      async (org, runner) => {
        await spend(org, runner, 5);
        await runner.learned();
      },
    ],
    [
      "keeps faulting",
      async (org, first) => {
        for (let [runner, left] = [first, 4]; left > 0; left--) {
          await runner.report({ kind: "faulted", reason: "It crashed." });
          await org.wait(60);
          if (left > 1) runner = await org.claim("learn");
        }
      },
    ],
  ])("leaves its goal done, and holds nothing, if it %s", async (_, happen) => {
    const org = await testOrg({ notify: "https://hooks.example.invalid/x" });
    const goal = await repaired(org);
    await happen(org, await org.claim("learn"));
    expect(await org.task(goal)).toMatchObject({ status: "done", moving: false });
    expect(await org.told("learning.skipped", goal)).toHaveLength(1);
    expect(await org.list("stuck")).toEqual([]);
    expect(org.ports.webhooks.posts.map(({ text }) => text)).toEqual([
      expect.stringContaining("ended as done"),
    ]);
    await expect(org.steer("retry", `${goal}-learn`)).rejects.toThrow("cannot be retried");
    await org.expectNothingLeft();
  });

  it("learns from a failure, stops if that is retried, and goes again at the next end", async () => {
    const org = await testOrg();
    const goal = await org.single();
    await org.fail(goal);
    const early = await org.claim("learn");
    expect(early.facts.study.status).toBe("failed");
    await org.steer("retry", goal);
    await expect(early.learned()).rejects.toThrow("has ended");
    await org.passAll(({ kind }) => kind === "learn");
    expect((await org.claim("learn")).facts.study.status).toBe("done");
  });

  it("is off while it is paused", async () => {
    const org = await testOrg();
    await org.call("editEmployee", "scribe", { paused: true });
    await repaired(org);
    await org.expectNothingLeft();
  });

  it("draws nothing from low-trust work, which gets no lessons either", async () => {
    const org = await testOrg();
    await addLesson(org, "For all.");
    const goal = await org.single({ trust: "low" });
    const worker = await org.claim("work");
    expect(worker.facts.lessons).toEqual([]);
    await worker.report({ kind: "failed", reason: "It broke." });
    await org.fail(goal);
    await org.expectNothingLeft();
  });
});

describe("a brief", () => {
  it("has the lessons of its domain, the global ones, and others that use its words", async () => {
    const org = await testOrg();
    await addLesson(org, "Everywhere.");
    await addLesson(org, "Round once.", "Money Maths");
    await addLesson(org, "An invoice total has two decimals.", "printing");
    await addLesson(org, "This should never have that colour.", "styling");
    const goal = await org.submit({ intent: "This should have that invoice total" });
    await org.pass("baseline");
    const planner = await org.claim("plan", goal);
    expect(planner.facts.lessons.toSorted()).toEqual([
      "An invoice total has two decimals.",
      "Everywhere.",
    ]);
    await planner.report({
      kind: "planned",
      result: { tasks: [planned("a")], scenarios: [], domain: "money-maths" },
    });
    const { lessons } = (await org.claim("work")).facts;
    expect([lessons[0], lessons.length]).toEqual(["Round once.", 3]);
  });

  it("has at most 15, and of equals the latest", async () => {
    const org = await testOrg();
    for (let at = 1; at <= 20; at++) await addLesson(org, `No. ${at}`);
    await org.single();
    const { lessons } = (await org.claim("work")).facts;
    expect([lessons.length, lessons[0], lessons.at(-1)]).toEqual([15, "No. 20", "No. 6"]);
  });
});

it("lets people list, add, edit and delete lessons", async () => {
  const org = await testOrg();
  const { id } = await addLesson(org, " Use UTC.\r\n", "Dates");
  expect((await addLesson(org, "Use UTC.", "dates")).id).toBe(id);
  expect(await org.call("editLesson", id, { domain: "Tïme zones" })).toMatchObject({
    text: "Use UTC.",
    domain: "tïme-zones",
  });
  expect([
    await texts(org, { domain: "dates" }),
    await texts(org, { domain: "TÏME Zones" }),
  ]).toEqual([[], ["Use UTC."]]);
  await expect(
    org.call("addLesson", undefined, { text: "So", cites: ["g1_00000001_000"] }),
  ).rejects.toThrow("never happened");
  await org.call("deleteLesson", id);
  await expect(org.call("deleteLesson", id)).rejects.toThrow("There is no lesson");
  await expect(org.call("editLesson", id, { text: "x" })).rejects.toThrow("There is no lesson");
  expect(await texts(org)).toEqual([]);
});
