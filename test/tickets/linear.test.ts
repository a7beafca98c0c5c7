import { describe, expect, it } from "vitest";
import { isUpload } from "../../shared/linear/uploads.ts";
import { LinearSettings } from "../../shared/protocol/linear.ts";
import { reportOf } from "../contracts/tracker.ts";
import { httpServer } from "../support/http.ts";
import { png } from "../support/png.ts";
import { ticketOrg } from "../support/tickets/ticket-org.ts";

describe("Linear's webhooks", () => {
  it("are refused if they were sent over a minute ago, or say no time", async () => {
    const { service, org } = await ticketOrg("linear");
    service.post.hold();
    await service.openIssue({ labels: ["downbeat"] });
    const now = Date.now();
    const statuses = [];
    for (const sentAt of [now - 61_000, now + 90_000, null, now - 30_000])
      statuses.push(await service.post.held[0].send({ sentAt }));
    expect([statuses, (await org.list("listHooks")).length]).toEqual([[401, 401, 401, 200], 1]);
  });

  it("start a goal on delegation to our app, and not to another", async () => {
    const place = await ticketOrg("linear", { assignee: "downbeat" });
    const { service } = place;
    const issue = await service.openIssue({ assignee: "alice" });
    expect(await place.after(() => issue.delegateTo("otherbot"))).toContain("nor names");
    expect(await place.after(() => issue.delegateTo("downbeat"))).toMatch(/^It started goal/);
    expect(await place.after(() => service.openIssue({ delegate: "downbeat" }))).toMatch(
      /^It started/,
    );
  });

  it("take a label that only has a new id in another team for no new one", async () => {
    const place = await ticketOrg("linear");
    const { service } = place;
    const issue = await service.openIssue({ labels: ["downbeat"], by: "slack" });
    const labels = [{ id: "theirs", name: "downbeat" }];
    expect(await place.after(() => issue.change({ ...issue.placeIn("WEB"), labels }))).toContain(
      "neither adds",
    );
  });

  it("give no weight to what an integration writes, even in a member's name", async () => {
    const place = await ticketOrg("linear");
    const botActor = { type: "oauthClient" };
    const { issue, goal } = await place.labelled({ externalUserCreator: { id: "x" } });
    const reasons = [
      await place.after(() => issue.comment("cancel", "slack")),
      await place.after(() => issue.comment("cancel", "alice", { botActor })),
      await place.after(() => issue.comments[1].edit("/downbeat cancel")),
      await place.after(() => place.service.openIssue({ labels: ["downbeat"], by: "slack" })),
    ];
    expect(reasons).toEqual(
      ["bot's", "bot's", "does not act", "bot's"].map((part) => expect.stringContaining(part)),
    );
    expect(await place.org.task(goal)).toMatchObject({
      trust: "low",
      status: expect.not.stringMatching("cancelled"),
    });
    const comments = await (await place.tracker()).comments(issue.id);
    expect(comments.map(({ author }) => author)).toEqual([undefined, undefined]);
  });
});

describe("Linear's tracker", () => {
  it("vouches for no app, no suspended member and no stranger", async () => {
    const place = await ticketOrg("linear");
    place.service.user("otherbot");
    place.service.user("dave").active = false;
    const { account } = await place.tracker();
    expect(await Promise.all(["otherbot", "dave", "nobody"].map(account))).toEqual([{}, {}, {}]);
  });

  it("puts an issue in its project before its team, and takes an archived one for closed", async () => {
    const place = await ticketOrg("linear");
    const fields = { project: "Checkout", archivedAt: "2026-01-01T00:00:00.000Z" };
    const { id } = await place.service.openIssue(fields);
    expect(await (await place.tracker()).ticket(id)).toMatchObject({
      places: ["Checkout", "ENG", "ENG"],
      isOpen: false,
    });
  });

  it("fetches private uploads, and sends its credential nowhere else", async () => {
    const place = await ticketOrg("linear");
    const { service } = place;
    const elsewhere = await httpServer((_, response) => response.end(png(3, 3)));
    const body = [
      `![a.png](${service.upload(png(1, 1))})`,
      `![](<${service.upload({ location: `${elsewhere.url}/stored` })}>)`,
      `![tracker.png](${elsewhere.url}/pixel.png)`,
    ].join("\n");
    const { issue, goal } = await place.labelled({ body });
    await place.after(() => issue.comment(`Like ![b.png](${service.upload(png(2, 2))})`));
    expect((await place.org.task(goal)).attachments).toMatchObject([
      { name: "a.png" },
      { name: "image", width: 3 },
    ]);
    expect(await place.messages(goal)).toMatchObject([{ attachments: [{ name: "b.png" }] }]);

    const { download } = await place.tracker();
    await expect(download({ url: `${elsewhere.url}/pixel.png` })).rejects.toThrow("not uploaded");
    expect(elsewhere.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ["/stored", undefined],
    ]);
  });

  it("knows the hosted service's uploads by their host", () => {
    const hosts = [
      "https://uploads.linear.app",
      "http://uploads.linear.app",
      "https://uploads.linear.app.example.com",
    ];
    expect(hosts.map((host) => isUpload(`${host}/a/b`, LinearSettings.parse({})))).toEqual([
      true,
      false,
      false,
    ]);
  });

  it("writes no HTML, and nothing that becomes a mention", async () => {
    const { statusText } = await (await ticketOrg("linear")).tracker();
    const detail = "Ask @élodie or https://linear.app/acme/profiles/bob\nabout ENG-12";
    const hold = { reason: "needs_human", detail, next: "" };
    for (const goal of [
      { status: "failed", reason: `${detail}\n+++ <b>` },
      { status: "held", hold },
    ]) {
      const text = statusText(reportOf(goal));
      expect(text.replaceAll("\\", "")).not.toMatch(/@é|linear\.app|ENG-12|<!--|<sub>/);
      expect(text.replace(/[\\\u2060]/g, "")).toContain("about ENG-12");
    }
  });

  it("reads a command that was copied from its status, or that the editor escaped", async () => {
    const { commandIn } = await (await ticketOrg("linear")).tracker();
    const comments = [
      "`/downbeat approve g1_a1`",
      "/downbeat deny g1\\_a1",
      "Try `/downbeat cancel`",
    ];
    expect(comments.map(commandIn)).toEqual(["approve g1_a1", "deny g1_a1", undefined]);
  });

  it("takes whoever lent it their key for a colleague, unless the account is its own", async () => {
    const place = await ticketOrg("linear", {}, { as: "jo_ann" });
    const { issue } = await place.labelled();
    const say = (text) => place.after(() => issue.comment(text));
    for (const name of ["@Jo\\_ann.", "https://linear.app/acme/profiles/jo_ann"])
      expect(await say(`${name} Look`)).toContain("somebody else");
    await place.set({ assignee: "jo_ann" });
    expect(await say("@jo_ann In green")).not.toContain("somebody else");
  });

  it("does not edit a stranger's comment that has the id of one of ours", async () => {
    const place = await ticketOrg("linear");
    const [issue, tracker] = [await place.service.openIssue(), await place.tracker()];
    const status = { goal: "g1", text: "Ours" };
    const known = await tracker.showStatus(issue.id, status);
    issue.comments.splice(0);
    await issue.comment("Theirs", "mallory", { id: known.replace(/.{12}$/, "0".repeat(12)) });
    await tracker.showStatus(issue.id, { ...status, known });
    expect(issue.texts()).toEqual(["Theirs", "Ours"]);
  });

  it("does not quote a key that no header can hold", async () => {
    const place = await ticketOrg("linear", {}, { as: "robot" });
    await place.org.ports.secrets.put("TICKETS", "lin_api_half\nof-it");
    const [finding] = await place.doctor();
    expect([finding.includes("a line break"), finding.includes("lin_api")]).toEqual([true, false]);
  });

  it("tries again after a reply that is no GraphQL", async () => {
    const { url } = await httpServer((_, response) => response.end("<h1>Sign in</h1>"));
    const place = await ticketOrg("linear", { apiUrl: url }, { as: "robot" });
    const error = await (await place.tracker()).ticket("1").catch((thrown) => thrown);
    expect([error.isLasting, error.message]).toEqual([
      false,
      expect.stringContaining("not what Linear's API gives"),
    ]);
  });

  it("tells the goal once of a refusal that comes with a 200", async () => {
    const place = await ticketOrg("linear", {}, { as: "robot" });
    place.service.user("robot").isReadOnly = true;
    const { goal } = await place.labelled();
    await place.org.passAll();
    expect(await place.org.told("service.failed", goal)).toEqual([
      expect.stringContaining("Invalid scope"),
    ]);
  });
});
