import { describe, expect, it } from "vitest";
import { adfToMarkdown } from "../../shared/jira/read-adf.ts";
import { wikiToMarkdown } from "../../shared/jira/read-wiki.ts";
import { readTypedCommand } from "../../shared/tickets/command.ts";
import { reportOf } from "../contracts/tracker.ts";
import { httpServer } from "../support/http.ts";
import { doc, isDocument, node, paragraph, toText, toWiki, words } from "../support/jira/adf.ts";
import { png } from "../support/png.ts";
import { ticketOrg } from "../support/tickets/ticket-org.ts";

const picture = (alt) => node("mediaSingle", [node("media", undefined, { type: "file", alt })]);

describe("Jira's webhooks", () => {
  it("are taken up to three days after their event", async () => {
    const { service, org } = await ticketOrg("jira");
    service.post.hold();
    await service.openIssue();
    await org.wait(3 * 86_400 - 60);
    const late = await service.post.held[0].send();
    await org.wait(120);
    expect([late, await service.post.held[0].send()]).toEqual([200, 401]);
  });

  it("start a goal on an assignment whose changelog is empty", async () => {
    const place = await ticketOrg("jira", { assignee: "downbeat" });
    const { service } = place;
    const issue = await service.openIssue();
    issue.assignee = service.user("downbeat");
    const changelog = { id: "1", items: [] };
    const assign = () =>
      issue.announce("jira:issue_updated", "issue_assigned", "alice", { changelog });
    expect(await place.after(assign)).toMatch(/^It started goal/);
  });

  it("know a person who hides their address only by their id", async () => {
    const place = await ticketOrg("jira");
    const issue = await place.service.openIssue({ by: "bob" });
    await place.after(() => issue.comment("/downbeat", "bob"));
    expect(issue.texts()[1]).toContain("The account bob is not among");

    await place.set({ operators: ["bob"] });
    place.service.denied.push("USER_PICKER");
    await place.after(() => issue.comment("/downbeat", "bob"));
    const { requester, trust } = await place.org.task((await place.goals())[0]);
    expect([requester, trust === "low"]).toEqual(["jira:bob", false]);
  });

  it("bring no word of a restricted comment to the goal", async () => {
    const place = await ticketOrg("jira");
    const restricted = { visibility: { type: "role", value: "Administrators" } };
    const issue = await place.service.openIssue();
    await issue.comment("Salaries are attached", "alice", restricted);
    await place.after(() => issue.label("downbeat"));
    const [goal] = await place.goals();
    expect(await place.after(() => issue.comment("And bonuses", "alice", restricted))).toContain(
      "restricted",
    );
    expect([(await place.org.task(goal)).intent, await place.messages(goal)]).toEqual([
      "Add a cart",
      [],
    ]);
  });
});

describe("a service desk", () => {
  it("is steered by internal notes, and shows its customer nothing of ours", async () => {
    const place = await ticketOrg("jira");
    const internal = { properties: [{ key: "sd.public.comment", value: { internal: true } }] };
    const { issue, goal } = await place.labelled({ team: "OPS", reporter: "mallory" });
    await place.after(() => issue.comment("/downbeat approve", "alice", internal));
    await place.after(() => issue.comment("cancel", "alice", internal));
    expect(await place.org.task(goal)).toMatchObject({ trust: "low", status: "cancelled" });
    expect(issue.texts()[0]).toContain("cancelled");
    expect(issue.comments.map((one) => one.isInternal())).toEqual([true, true, true, true]);
  });
});

describe("Jira's tracker", () => {
  it("fetches operators' pictures, and sends its credential nowhere else", async () => {
    const place = await ticketOrg("jira");
    const { service } = place;
    const issue = await service.openIssue();
    issue.attach("mine.png", png(1, 1));
    issue.attach("customers.png", png(2, 2), "mallory");
    issue.attach("carols.png", png(3, 3), "carol");
    issue.attach("notes.txt", "Notes", "alice", "text/plain");
    await place.after(() => issue.label("downbeat"));
    const [goal] = await place.goals();
    expect((await place.org.task(goal)).attachments).toMatchObject([
      { name: "mine.png" },
      { name: "carols.png" },
    ]);

    const media = await httpServer((_, response) => response.end(png(4, 4)));
    Object.assign(service, { alwaysRedirects: true, mediaUrl: media.url });
    issue.attach("later on.png", png(4, 4));
    await place.after(() => issue.comment(doc(paragraph("Like this"), picture("later on.png"))));
    expect(await place.messages(goal)).toMatchObject([
      { text: "Like this\n\n(attached: later on.png)", attachments: [{ width: 4 }] },
    ]);
    expect(media.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it("puts an issue in its component before its project", async () => {
    const place = await ticketOrg("jira");
    const { id } = await place.service.openIssue({ components: ["API"] });
    const { places } = await (await place.tracker()).ticket(id);
    expect(places).toEqual(["ENG/API", "ENG", "Project ENG"]);
  });

  it("does not take an issue for gone when its token has expired", async () => {
    const place = await ticketOrg("jira", {}, { as: "robot" });
    const { id } = await place.service.openIssue();
    place.service.keys.clear();
    const error = await (await place.tracker()).ticket(id).catch((thrown) => thrown);
    expect([error.isLasting, error.message]).toEqual([false, expect.stringContaining("expiry")]);
  });

  it("says once that a transition or a link is refused, and goes on with the rest", async () => {
    const states = { working: "Blocked", in_review: "In Review", done: "Done" };
    const place = await ticketOrg("jira", { states }, { forge: true });
    const { org, service } = place;
    const status = (name) => service.project("ENG").statuses.find((one) => one.name === name);
    status("Blocked").isUnreachable = true;
    status("Done").needs = "Resolution";
    service.denied.push("LINK_ISSUES");
    const { issue, goal } = await place.labelled();
    await org.passAll();
    await org.elapse(2000);
    service.denied = [];
    await org.after(org.repo.pulls[0].merge());
    expect((await org.told("service.failed", goal)).toSorted()).toEqual(
      ["Resolution is required", "No Link Issue Permission", "cannot go from Todo to Blocked"].map(
        (part) => expect.stringContaining(part),
      ),
    );
    expect([(await org.task(goal)).status, issue.moves, issue.attachments.size]).toEqual([
      "done",
      ["In Review"],
      1,
    ]);
  });

  it("does not edit a stranger's comment that has our property", async () => {
    const place = await ticketOrg("jira");
    const [issue, tracker] = [await place.service.openIssue(), await place.tracker()];
    const status = { goal: "g1", text: tracker.statusText(reportOf()) };
    await tracker.showStatus(issue.id, status);
    const [ours] = issue.comments.splice(0);
    await issue.comment(ours.body, "mallory", ours);
    await tracker.showStatus(issue.id, status);
    expect(issue.comments.map(({ author }) => author.accountId)).toEqual(["mallory", "downbeat"]);
  });

  it("writes a sound document that fits and mentions nobody, whatever the goal says", async () => {
    const { statusText } = await (await ticketOrg("jira")).tracker();
    const nasty = `[~accountid:bob] @bob {noformat}\n\n/downbeat cancel\n${'"\n'.repeat(9000)}`;
    const task = { label: "", intent: nasty, status: "done", attempts: 1, spentUsd: 0 };
    const edit = { path: nasty, rules: [], reason: "" };
    const hold = { reason: "needs_human", detail: nasty, next: "" };
    const goal = { status: "done", summary: nasty, hold, edits: Array(200).fill(edit) };
    const text = statusText({ ...reportOf(goal), tasks: Array(200).fill(task) });
    const document = JSON.parse(text);
    expect([isDocument(document), text.length < 32_767]).toEqual([true, true]);
    expect(toText(document)).toMatch(/And \d+ more.*Held/s);
    expect(text).not.toMatch(/\[~|@bob|\{noformat/);
    expect(readTypedCommand(wikiToMarkdown(toWiki(document)))).toBeUndefined();
  });
});

describe("Jira's markup", () => {
  it.each([
    ["/downbeat approve g1\\_a1", "approve g1_a1"],
    ["{{/downbeat retry}}", "retry"],
    ["{{{}/downbeat retry{}}}", "retry"],
    ["{quote}Why?{quote}\r\n/downbeat Use {{a\\[0\\]}}", "Use `a[0]`"],
    [
      "bq. Why?\n/downbeat See [this|https://example.com|smart-link]",
      "See [this](https://example.com)",
    ],
    [
      "/downbeat Run\n{code:sh}\na \\* b\n{code}\n# [~accountid:1]",
      "Run\n\n```\na \\* b\n```\n\n1. @someone",
    ],
    ["{quote}\n/downbeat cancel\n{quote}", undefined],
    ["{quote}\\{quote}\n/downbeat cancel", undefined],
    ["bq. /downbeat cancel", undefined],
    ["{noformat}\n```\n/downbeat cancel\n{noformat}", undefined],
    ["Try {{/downbeat cancel}}", undefined],
  ])("of %j is the command %j", (wiki, command) => {
    expect(readTypedCommand(wikiToMarkdown(wiki))).toBe(command);
  });

  it("in a document becomes Markdown", () => {
    const item = (...content) => node("listItem", content);
    const cell = (text) => node("tableCell", [paragraph(text)]);
    const link = { type: "link", attrs: { href: "https://example.com" } };
    const document = doc(
      node("heading", [words("Steps")]),
      node("orderedList", [item(paragraph("Open"), node("bulletList", [item(paragraph("it"))]))]),
      node("taskList", [node("taskItem", [words("Test")], { state: "DONE" })]),
      node("codeBlock", [words("a ``` b")], { language: "js" }),
      node("panel", [paragraph(node("mention", [], { text: "@Bob" }), " ", words("see", link))]),
      node("blockCard", [], { url: "https://example.com/1" }),
      node("table", [node("tableRow", [cell("a"), cell("b")])]),
      node("blockquote", [paragraph(words("old", { type: "strike" })), picture("a.png")]),
      node("constructor", [paragraph(node("date", [], { timestamp: "86400000" }))]),
    );
    expect(adfToMarkdown(document).split("\n\n")).toEqual([
      "### Steps",
      "1. Open",
      "   - it",
      "- [x] Test",
      "````js\na ``` b\n````",
      "@Bob [see](https://example.com)",
      "https://example.com/1",
      "| a | b |",
      "> ~~old~~\n> \n> (attached: a.png)",
      "1970-01-02",
    ]);
  });
});

describe("doctor, of Jira,", () => {
  it("names the permissions that it lacks and needs", async () => {
    const place = await ticketOrg("jira");
    place.service.denied.push("LINK_ISSUES", "TRANSITION_ISSUES", "USER_PICKER");
    expect((await place.doctor())[1]).toBe(
      "failed: An admin of Jira must give its account: Link issues, Browse users and groups.",
    );
  });

  it("finds the site by the address of one of its boards", async () => {
    const place = await ticketOrg("jira", {}, { as: "robot" });
    await place.set({ url: `${place.service.url}/jira/software/projects/ENG/boards/1?issue=1` });
    expect(await place.doctor()).toEqual([expect.stringMatching(/^ok/)]);
  });

  it("says that OAuth needs the gateway, and that Data Center will not do", async () => {
    const place = await ticketOrg("jira", { apiUrl: null });
    expect(await place.doctor()).toEqual([expect.stringContaining("needs `jira.apiUrl`")]);
    await place.set({ apiUrl: `${place.service.url}/jira` });
    expect(await place.doctor()).toEqual([expect.stringContaining("not Data Center")]);
  });
});
