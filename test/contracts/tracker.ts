import { expect, it } from "vitest";
import { ServiceError } from "../../shared/kernel/core/connector.ts";

export const reportOf = (goal = {}) => ({
  goal: {
    ...{ id: "g1", label: "goal", intent: "Add a cart", status: "working" },
    ...{ spentUsd: 0, budgetUsd: 1, skippedChecks: [], issues: [], edits: [] },
    ...goal,
  },
  tasks: [],
});

/**
 * `open` gives the `tracker`, a `missing` thread's id, and what people do there: `openTicket({ title,
 * body, by })` gives a thread's id, for `assign`, `close`, `comment(id, body, by)`, `readComments` (every
 * comment's text) and `deleteComments`. At a forge, Alice may write and Mallory may not. Elsewhere Alice is a
 * member with the address alice@example.com, and Mallory is a guest.
 */
export function trackerContract(open) {
  async function withTicket(fields = {}) {
    const place = await open();
    // The kernel wraps a copy, which would lose the methods of a class.
    return { ...place, tracker: { ...place.tracker }, id: await place.openTicket(fields) };
  }
  const statusOf = (tracker, goal) => ({ goal: goal.id, text: tracker.statusText(reportOf(goal)) });

  it("reads a ticket as it is now", async () => {
    const fields = { title: "Café 🎼", body: "One\n\nTwo" };
    const { tracker, id, assign, close } = await withTicket({ ...fields, by: "mallory" });
    const url = expect.stringMatching(/^http/);
    const ticket = {
      ...fields,
      url,
      pictures: [],
      author: "mallory",
      isOpen: true,
      isAssigned: false,
    };
    expect([typeof id, await tracker.ticket(id)]).toMatchObject(["string", ticket]);

    await assign(id);
    await close(id);
    expect(await tracker.ticket(id)).toMatchObject({ ...ticket, isOpen: false, isAssigned: true });
  });

  it("fails for good on a ticket that is not there", async () => {
    const { tracker, missing } = await open();
    const error = await tracker.ticket(missing).catch((thrown) => thrown);
    expect([error instanceof ServiceError, error.isLasting]).toEqual([true, true]);
  });

  it("knows who may write, or else who people are", async () => {
    const { tracker, forge } = await open();
    const [alice, mallory] = await Promise.all(["alice", "mallory"].map(tracker.account));
    if (forge) expect([alice.canWrite, mallory.canWrite]).toEqual([true, false]);
    else expect([alice, mallory]).toEqual([{ email: "alice@example.com" }, {}]);
  });

  it("takes only a private repository's ticket for private, since guests may read any other", async () => {
    const { tracker, id, forge } = await withTicket();
    expect(await tracker.isPrivate(id)).toBe(Boolean(forge));
  });

  it("asks a question once, with each of its answers", async () => {
    const { tracker, id, readComments } = await withTicket();
    const choices = ["shop", "blog"].map((label) => ({ label, command: `repo ${label}` }));
    for (const _ of [1, 2]) await tracker.showReply(id, { key: "k", reason: "Which", choices });
    expect(await readComments(id)).toEqual([expect.stringMatching(/Which.*shop.*blog/s)]);
  });

  it("lists all of people's comments in order, and none of its own", async () => {
    const { tracker, id, comment } = await withTicket();
    const written = [1, 2, 3, 4, 5].map((n) => ({
      author: n % 2 ? "alice" : "mallory",
      body: `${n}`,
    }));
    for (const { author, body } of written) {
      await comment(id, body, author);
      await tracker.showStatus(id, statusOf(tracker, { id: `g${body}` }));
    }
    await tracker.showReply(id, { key: "k", reason: "No." });
    expect(await tracker.comments(id)).toMatchObject(written);
  });

  it("finds a command, and none in a quotation", async () => {
    const { tracker } = await open();
    const comments = ["Hi\n/downbeat retry: now", "/downbeat", "> /downbeat cancel", "Thanks"];
    expect(comments.map(tracker.commandIn)).toEqual(["retry: now", "", undefined, undefined]);
  });

  it("keeps one status comment for a goal, even if its id was never heard", async () => {
    const { tracker, id, readComments } = await withTicket();
    const [first, second, third] = ["working", "held", "done"].map((status) =>
      statusOf(tracker, { id: "g1", status }),
    );
    const other = statusOf(tracker, { id: "g2" });
    const known = await tracker.showStatus(id, first);
    await tracker.showStatus(id, other);

    expect([typeof known, await tracker.showStatus(id, { ...second, known })]).toEqual([
      "string",
      known,
    ]);
    expect(await readComments(id)).toEqual([second.text, other.text]);
    expect(await tracker.showStatus(id, third)).toBe(known);
    expect(await readComments(id)).toEqual([third.text, other.text]);
  });

  it("posts a status comment that a person deleted again, once", async () => {
    const { tracker, id, readComments, deleteComments } = await withTicket();
    const status = statusOf(tracker, { id: "g1" });
    const known = await tracker.showStatus(id, status);
    await deleteComments(id);
    for (const _ of [1, 2]) await tracker.showStatus(id, { ...status, known });
    expect(await readComments(id)).toEqual([status.text]);
  });

  it("does not take a stranger's copy of its status comment for its own", async () => {
    const { tracker, id, readComments, comment } = await withTicket();
    const [copied, own] = ["working", "done"].map((status) =>
      statusOf(tracker, { id: "g1", status }),
    );
    await comment(id, copied.text, "mallory");
    await tracker.showStatus(id, own);
    expect(await readComments(id)).toEqual([copied.text, own.text]);
  });

  it("answers each refused command once, and mentions nobody", async () => {
    const { tracker, id, readComments } = await withTicket();
    for (const key of ["one", "one", "two"])
      await tracker.showReply(id, { key, reason: `Ask @everyone about ${key}` });
    await tracker.showStatus(
      id,
      statusOf(tracker, { id: "g1", status: "failed", reason: "@everyone broke" }),
    );

    const texts = await readComments(id);
    expect(texts).toEqual(
      ["about one", "about two", "broke"].map((part) => expect.stringContaining(part)),
    );
    expect(texts.join()).not.toContain("@everyone");
  });
}
