import { expect, test } from "vitest";
import { faultsOf, NARROW, withChromium } from "../support/chromium.ts";
import { spend } from "../support/money.ts";
import { serveOrg } from "../support/staged-org.ts";
import { planned, testOrg } from "../support/test-org.ts";

const open = withChromium();

const DAY = 86_400;

/** Opens a view in a browser whose clock shows the org's time, and which the test can move on. */
async function visit(org, path, options = {}) {
  const link = await serveOrg(org);
  const page = await open(link("/health", ""), { timezoneId: "UTC", ...options });
  await page.clock.install({ time: org.ports.clock.now() });
  await page.goto(link(path));
  return page;
}

async function comeBack(page, org) {
  await page.clock.setSystemTime(org.ports.clock.now());
  await page.reload();
}

const card = (page, name) => page.getByRole("region", { name, exact: true });
const titlesIn = (place) => place.locator(".goal-row strong").allTextContents();

async function reachCap(org, task, usd) {
  const runner = await org.claim("work", task);
  await spend(org, runner, usd);
  await runner.report({ kind: "failed", reason: "402" });
}

test("the overview opens with what happened since the last visit, and a late failure is listed first", async () => {
  const org = await testOrg({ concurrency: 10, leaseSeconds: 3600 });
  await org.call("editEmployee", "dev", { slots: 5 });
  const ask = async (goal, needsHuman) => (await org.claim("work", goal)).worked({ needsHuman });
  const late = await org.single({ intent: "Upgrade the parser" });
  await ask(late, "Which version?");
  await ask(await org.single({ intent: "Rename the flag" }), "To what?");
  await org.single({ intent: "Seen already" });
  await org.passAll();
  const page = await visit(org, "/");
  const news = card(page, "What is new");
  await news.getByText("Seen already").waitFor();

  await org.wait(3 * DAY);
  await org.steer("retry", late, { note: "5" });
  await org.fail(late);
  await org.passAll();
  for (let at = 1; at <= 6; at++) {
    await org.wait(60);
    await org.single({ intent: `Chore ${at}` });
    await org.passAll();
  }
  await org.wait(60);
  await ask(await org.single({ intent: "Add a cart" }), "With coupons?");
  await comeBack(page, org);
  await news.getByText("1 began to need a person").waitFor();
  expect(await page.locator("h2").first().textContent()).toBe("What is new");
  expect(await news.locator("p .badge").allTextContents()).toEqual([
    "1 failed",
    "6 done",
    "1 began to need a person",
  ]);
  expect(await news.locator(".goal-row").first().textContent()).toMatch(
    /^Upgrade the parser.*ended Dec 28, 00:00 UTC \(\d+ min\. ago\)gave up after 3 attempts: .*It broke/,
  );
  expect(await card(page, "Needs a person").getByRole("listitem").allTextContents()).toEqual([
    expect.stringMatching(/Add a cart new since Dec 28, 00:07 UTC.*With coupons\?/),
    expect.stringMatching(/Rename the flag +since Dec 25, 00:00 UTC \(3 days ago\).*To what\?/),
  ]);
  expect(await faultsOf(page, "news")).toEqual([]);

  // To read one of them is no new visit.
  await news.getByText("Upgrade the parser").click();
  await page.getByRole("heading", { level: 1, name: "Upgrade the parser" }).waitFor();
  await page.goBack();
  await news.getByRole("button", { name: "Show 2 more" }).click();
  expect(await titlesIn(news)).toEqual([
    "Upgrade the parser",
    ...[6, 5, 4, 3, 2, 1].map((at) => `Chore ${at}`),
  ]);
  await news.getByRole("button", { name: "Mark as read" }).click();
  await news.waitFor({ state: "detached" });

  await org.wait(60);
  await org.steer("retry", late);
  await org.fail(late);
  await page.getByRole("link", { name: "All goals" }).click();
  await page.getByText("Seen already").waitFor();
  expect((await titlesIn(page)).slice(0, 3)).toEqual([
    "Upgrade the parser",
    "Add a cart",
    "Chore 6",
  ]);
});

test("a filter or a search finds all its matches among 300 goals, and goes on refreshing", async () => {
  const org = await testOrg();
  const failed = await org.single({ intent: "Upgrade the parser" });
  await org.fail(failed);
  const submit = async (intent) => {
    org.ports.clock.advance(1000);
    return (await org.api.submit({ body: { intent } })).id;
  };
  const old = await submit("Mend the lexer");
  for (let at = 0; at < 298; at++) await submit(`Chore ${at}`);
  const page = await visit(org, "/goals?status=failed");
  const shown = () => expect.poll(() => titlesIn(page), { timeout: 30_000 });
  await shown().toEqual(["Upgrade the parser"]);

  await page.getByRole("button", { name: "all", exact: true }).click();
  await page.getByLabel("Search goals").fill(old);
  await shown().toEqual(["Mend the lexer"]);
  await page.getByLabel("Search goals").fill("the");
  await shown().toEqual(["Mend the lexer", "Upgrade the parser"]);
  expect(await page.getByRole("button", { name: "older goals" }).count()).toBe(0);

  await page.getByLabel("Search goals").fill("");
  await page.getByRole("button", { name: "Show older goals" }).click();
  await shown().toHaveLength(50);
  await submit("One more");
  await page.clock.fastForward(10_000);
  await page.getByText("One more").waitFor();
});

test("a cap that holds three tasks is one row that names the goal, and discarded tasks do not count", async () => {
  const org = await testOrg({ concurrency: 4 });
  await org.call("editEmployee", "dev", { slots: 3 });
  const goal = await org.plan([planned("x"), planned("y")], {
    intent: "Split the cache",
    budgetUsd: 1,
    gates: ["plan"],
  });
  await org.decide(goal, "revise", "In three");
  const tasks = ["a", "b", "c"].map((label) => planned(label));
  await (await org.claim("plan")).report({ kind: "planned", result: { tasks, scenarios: [] } });
  await org.decide(goal, "approve");
  for (const at of [3, 4, 5]) await reachCap(org, `${goal}-${at}`, at);
  const page = await visit(org, "/");
  const rows = card(page, "Needs a person").getByRole("listitem");
  await rows.first().waitFor();
  expect(await rows.allTextContents()).toEqual([
    expect.stringContaining("Split the cache (3 tasks)"),
  ]);
  await page.getByRole("link", { name: "Overview 1 waiting for a person" }).waitFor();
  expect(await page.locator(".goal-row").textContent()).toContain("0 of 3 done");
  expect(await faultsOf(page, "at-its-cap")).toEqual([]);

  await rows.getByRole("button", { name: "Raise budget" }).click();
  expect(await page.getByLabel("New cap").inputValue()).toBe("8");
  await page.getByRole("dialog").getByRole("button", { name: "Raise", exact: true }).click();
  await rows.waitFor({ state: "detached" });
  await page.locator(".goal-row").click();
  await page.getByText("0 of 3 done").waitFor();
  expect(await org.list("stuck")).toEqual([]);
});

test("at a beat's cap, the goal's own button raises that cap", async () => {
  const org = await testOrg({ beatBudgetUsd: 1 });
  const goal = await org.single();
  await reachCap(org, goal, 2);
  const page = await visit(org, `/goals/${goal}`);
  async function raiseTo(usd) {
    await page.locator(".page-head").getByRole("button", { name: "Raise budget" }).click();
    await page
      .getByRole("dialog", { name: "Raise the cap on each beat" })
      .getByLabel("New cap")
      .fill(usd);
    await page.keyboard.press("Enter");
  }
  await raiseTo("1");
  await page.getByText("The work is still held for money.").waitFor();
  await raiseTo("3");
  await page.getByText("The cap is now $3.00.", { exact: true }).waitFor();
  expect(await org.task(goal)).toMatchObject({ budgetUsd: 20, moving: true });
});

test("a routine shows when it is next due and what each revision changed, until it is removed", async () => {
  const org = await testOrg();
  await org.hire("ops", "engineer");
  const terms = { id: "tidy", employee: "dev", intent: "Tidy up", timezone: "Europe/Paris" };
  await org.call("addRoutine", undefined, { ...terms, schedule: "every 1d" });
  await org.call("reviseRoutine", "tidy", {
    schedule: "weekly sun@00:00",
    intent: "Tidy the docs",
  });
  await org.call("reviseRoutine", "tidy", { employee: "ops", budgetUsd: 5, overlap: "always" });
  const page = await visit(org, "/routines");
  await page.getByText("Dec 27, 00:00 GMT+1 (in 47 hr.)").waitFor();
  await page.getByRole("link", { name: "tidy" }).click();
  const revisions = card(page, "Latest revisions").getByRole("listitem");
  await revisions.first().waitFor();
  const changes = (at) => revisions.nth(at).locator("dt, dd p").allTextContents();
  expect(await changes(0)).toEqual([
    "employee",
    "dev → ops",
    "overlap",
    "coalesce → always",
    "budget",
    "$5.00",
  ]);
  expect(await changes(1)).toEqual([
    ...["schedule", "every 1d (Europe/Paris) → weekly sun@00:00 (Europe/Paris)"],
    ...["intent", "Tidy the docs", "Before: Tidy up"],
  ]);
  expect(await faultsOf(page, "revisions")).toEqual([]);

  await org.call("removeRoutine", "tidy");
  await page.clock.fastForward(10_000);
  await page.getByText('There is no routine "tidy"').waitFor();
  expect(await page.getByRole("main").textContent()).not.toMatch(/active|out of date|Revision/);
});

test("a routine shows its webhook's address, and its goal the payload as text", async () => {
  const org = await testOrg();
  const terms = { employee: "dev", intent: "Fix it", webhookSecret: "ref:secret/ALERTS" };
  await org.call("addRoutine", undefined, { id: "alerts", ...terms });
  const { goal } = await org.call("fireRoutine", "alerts", { payload: "<b>Disk full</b>" });
  await org.call("fireRoutine", "alerts", { payload: "Disk fuller" });
  const page = await visit(org, "/routines/alerts");
  await page.getByText(`${new URL(page.url()).origin}/webhooks/routine/alerts`).waitFor();
  expect(await card(page, "Terms").textContent()).toContain("waiting1 payload");
  expect(await faultsOf(page, "routine-webhook")).toEqual([]);
  await page.getByRole("link", { name: goal, exact: true }).click();
  await page.getByText("Untrusted payload").click();
  await page.getByText("<b>Disk full</b>").waitFor();
  expect(await faultsOf(page, "payload")).toEqual([]);
});

test("a day's spend is read by a tap or by keyboard, for the whole month and for someone who has left", async () => {
  const org = await testOrg();
  await org.hire("temp", "engineer");
  for (const [assignee, usd, days] of [
    ["temp", 2, 4],
    ["dev", 3, 0],
  ]) {
    const runner = await org.claim("work", await org.single({ assignee }));
    await spend(org, runner, usd);
    await runner.worked();
    await org.passAll();
    await org.wait(days * DAY);
  }
  await org.call("terminate", "temp");
  await org.call("setBudget", "org", { usd: 50, window: "week" });
  const page = await visit(org, "/", { viewport: NARROW, hasTouch: true });
  const spent = card(page, "Spend");
  const days = spent.getByRole("slider");
  await spent.getByText("Dec 29: $3.00").waitFor();
  await spent.getByText("$5.00 this month").waitFor();

  // The chart runs from December 1 to the week's end, on January 3.
  const { width } = await days.boundingBox();
  await days.tap({ position: { x: (24.5 / 34) * width, y: 160 } });
  await spent.getByText("Dec 25: $2.00").waitFor();
  await days.press("ArrowLeft");
  expect(await days.getAttribute("aria-valuetext")).toBe("Dec 24: $0.00");
  await days.press("Home");
  await spent.getByText("Dec 1: $0.00").waitFor();
  expect(await faultsOf(page, "weekly-cap")).toEqual([]);

  await page.getByLabel("Whose spend").selectOption({ label: "temp (terminated)" });
  await spent.getByText("$2.00 this month").waitFor();
});

test("the team shows each role's model, and the beats that a paused employee is finishing", async () => {
  const org = await testOrg({ roles: { engineer: { model: "claude-haiku-4-5" } } });
  const goal = await org.single();
  await org.claim("work");
  await org.call("editEmployee", "dev", { paused: true });
  const page = await visit(org, "/team");
  await card(page, "Roles")
    .getByRole("row", { name: /^engineer .* claude-haiku-4-5/ })
    .waitFor();
  await card(page, "Org chart")
    .getByText(/paused, 1\/\d+ busy/)
    .waitFor();
  const beat = page
    .getByRole("row", { name: /^dev .*paused/ })
    .getByRole("link", { name: `work ${goal}` });
  expect(await beat.getAttribute("href")).toContain(`/goals/${goal}/log?beat=`);
  expect(await faultsOf(page, "paused")).toEqual([]);
});

test("the stats do not deny that a goal has ended", async () => {
  const org = await testOrg();
  const goal = await org.submit();
  await org.pass("baseline");
  while ((await org.task(goal)).status !== "failed")
    await (await org.claim("plan")).report({ kind: "failed", reason: "No plan." });
  const page = await visit(org, "/stats");
  await page.getByText("They measure tasks that changed code").waitFor();
  expect(await page.locator('[data-heading="Goals failed"]').textContent()).toBe("1");
});

test("a lesson leads to the event that it cites, which is marked", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await org.fail(goal);
  const events = await org.list("events", { goal });
  const cites = [events.find(({ type }) => type === "work.rejected").id];
  await org.call("addLesson", undefined, { domain: "cli", text: "Read the error.", cites });
  const page = await visit(org, "/lessons", { viewport: NARROW });
  await page.getByRole("link", { name: `from ${goal}` }).click();
  const marked = page.getByRole("listitem").filter({ hasText: "cited by the lesson" });
  await marked.waitFor();
  expect(await marked.textContent()).toContain("work rejected");
  await page.waitForFunction(() => scrollY > 0);
  expect(await faultsOf(page, "cited")).toEqual([]);
});
