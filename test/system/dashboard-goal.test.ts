import { expect, test } from "vitest";
import { showCall, showOutput, showText } from "../../runner-image/engines/shown.ts";
import { BeatKind } from "../../shared/protocol/task.ts";
import { comeBack, faultsOf, withChromium } from "../support/chromium.ts";
import { Project, until } from "../support/project.ts";
import { serveOrg } from "../support/staged-org.ts";
import { planned, testOrg } from "../support/test-org.ts";

const open = withChromium();

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const tab = (page, name) => page.getByRole("link", { name, exact: true }).click();
const card = (page, name) => page.getByRole("region", { name, exact: true });

async function visit(org, path) {
  return await open((await serveOrg(org))(path), { timezoneId: "UTC" });
}

test("a goal that waits three days and then fails says when and why, and its history has dates", async () => {
  const org = await testOrg();
  const goal = await org.single({ gates: ["start"] });
  await org.wait(3 * 86_400);
  await org.decide(goal, "approve");
  await org.pass("baseline");
  await org.fail(goal);
  const page = await visit(org, `/goals/${goal}`);
  await card(page, "Outcome")
    .getByText(/failed Dec 28/)
    .waitFor();
  await card(page, "Outcome").getByText("gave up after 3 attempts: It broke.").waitFor();
  await tab(page, "Events");
  const times = card(page, "Events").locator("time");
  await times
    .first()
    .getByText(/^Dec 28.*\d\d:\d\d/)
    .waitFor();
  expect(await times.last().textContent()).toMatch(/^Dec 25.*\d\d:\d\d/);
});

test("a change of nine files, one over 1 MB, shows all nine, and its repair has its own diff", async () => {
  const project = new Project({ "checks/mended.sh": "! grep -qs broken z8" });
  const first = "seq 300000 > a-large; for n in $(seq 8); do echo broken > z$n; done";
  await project.init(project.scripted({ work: { goal: [first, "echo mended > z8"] } }));
  const { id } = await project.json("submit", "Count", "--assignee=dev", "--gate=result");
  const server = project.start(["serve", "--port", "0"]);
  const [link] = await until(() => /http:\S+#token=\w+/.exec(server.stdout + server.stderr));
  const page = await open(link.replace("#", `goals/${id}#`));

  await page.getByRole("link", { name: "Read the diff" }).click({ timeout: 100_000 });
  await page.getByText("9 files", { exact: true }).waitFor();
  await page.getByText("This diff is not whole. It has only the start of 1 file").waitFor();
  const files = page.locator(".file");
  expect(await files.filter({ has: page.getByText("cut", { exact: true }) }).count()).toBe(1);
  expect(await faultsOf(page, "cut-diff")).toEqual([]);
  await files.getByText("a-large").click();
  await page.getByRole("button", { name: /^Show 1000 more/ }).click();
  await page.getByText("1999", { exact: true }).last().waitFor();
  expect(await files.first().locator(".lines > div").count()).toBe(2000);

  await page.getByLabel("Show").selectOption({ index: 2 });
  await page.getByText("1 file", { exact: true }).waitFor();
  expect(await page.locator(":is(.removed, .added) code").allTextContents()).toEqual([
    ...["broken", "mended"],
  ]);
  const beat = new URL(page.url()).searchParams.get("beat");
  expect((await project.cli("diff", beat)).stdout).toMatch(/\n-broken\n\+mended\n$/);
});

test("a rejected verification is called so, and a running agent's steps come as they happen", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await org.wait(40);
  await org.pass("work");
  await org.wait(20);
  await (await org.claim("verify")).rejected();
  const author = await org.claim("work");
  const print = (chunk, ...lines) =>
    author.api.putLog({ params: { chunk }, body: { text: `${lines.join("\n")}\n` } });
  await print(0, showText("I will run the tests."), showCall("shell", { command: "npm test" }));

  const page = await visit(org, `/goals/${goal}`);
  await page.getByRole("link", { name: /^verify by \w+: rejected/ }).waitFor();
  await page.getByText("List the beats").click();
  const row = page.getByRole("list", { name: "Beats" }).getByRole("listitem");
  await row
    .filter({ hasText: /verify by.*rejected.*Dec 25.*20.*\$0/ })
    .getByRole("link")
    .click();
  await card(page, "goal: verify").locator(".badge").getByText("rejected").waitFor();

  await page.getByLabel("Beat").selectOption("");
  const call = card(page, "Log").getByRole("listitem").filter({ hasText: "shell npm test" });
  await call.getByRole("img", { name: "running" }).waitFor();
  const edit = { path: "src/sum.ts", old_text: "a - b", new_text: "a + b" };
  await print(
    1,
    showOutput("1 test failed", true),
    showCall("edit_file", edit),
    showOutput("Done."),
  );
  await call.getByText("1 test failed").waitFor();
  await call.getByRole("img", { name: "failed" }).waitFor();
  expect(await faultsOf(page, "steps")).toEqual([]);

  const colours = await page.evaluate((kinds) => {
    const bar = document.body.appendChild(document.createElement("span"));
    return [...kinds.map((kind) => `kind-${kind}`), "bad"].map((name) => {
      bar.className = name;
      return getComputedStyle(bar).getPropertyValue("--fill");
    });
  }, BeatKind.options);
  expect(new Set(colours.filter(Boolean)).size).toBe(BeatKind.options.length + 1);
});

test("a plan is approved with its text in view, a denial warns, and a discarded task has no Retry", async () => {
  const org = await testOrg();
  const tasks = [
    planned("parser", { intent: "Read quoted fields", criteria: ["A comma may be quoted"] }),
    planned("docs", { dependsOn: ["parser"] }),
  ];
  const goal = await org.plan(tasks, { gates: ["plan"] });
  const page = await visit(org, "/");
  const need = page.locator(".need");
  await need.getByText("Read quoted fields").waitFor();
  await need.getByText("A comma may be quoted").waitFor();
  expect(await need.textContent()).not.toContain("downbeat show");
  expect(await faultsOf(page, "plan-approval")).toEqual([]);

  await button(page, "Deny").click();
  await page.getByRole("dialog").getByText(`Denying cancels the goal ${goal}`).waitFor();
  expect(await faultsOf(page, "deny")).toEqual([]);
  await page.keyboard.press("Escape");

  await org.decide(goal, "revise", "Smaller");
  await page.goto(new URL(`/tasks/${goal}-1`, page.url()).href);
  await page.getByText("It cannot be retried. Its plan was sent back").waitFor();
  expect(await button(page, "Retry").count()).toBe(0);
});

test("a start gate can be sent back, and one's own risk gate cannot be approved", async () => {
  const org = await testOrg();
  const goal = await org.single({ gates: ["risk"] });
  await org.passAll();
  const gated = await org.single({ gates: ["start"] });
  const page = await visit(org, `/goals/${goal}`);
  await page.getByText("You requested this high-risk change").waitFor();
  expect(await page.locator(".need button").allTextContents()).toEqual(["Send back", "Deny"]);

  await page.goto(new URL(`/goals/${gated}`, page.url()).href);
  await button(page, "Send back").click();
  await page.getByLabel("What should change?").fill("Which version?");
  await button(page.getByRole("dialog"), "Send back").click();
  await page.getByRole("status").getByText("was returned").waitFor();
  expect((await org.task(gated)).hold.detail).toContain("Which version?");
});

test("cancelled work says where its edits are, and its beat is not drawn as failed", async () => {
  const org = await testOrg();
  const goal = await org.single();
  const { ownRef } = (await org.claim("work")).claim.assignment;
  await org.wait(30);
  const page = await visit(org, `/goals/${goal}`);
  await button(page, "Cancel").click();
  await button(page, "Cancel it").click();
  await card(page, "Outcome").getByText(ownRef).waitFor();
  const bar = page.getByRole("link", { name: /^work by dev: cancelled/ });
  expect(await bar.getAttribute("class")).toMatch(/^bar stopped/);
  expect(await faultsOf(page, "cancelled")).toEqual([]);
  await tab(page, "Diff");
  await card(page, "It was cancelled").getByText(ownRef).waitFor();
  expect(await page.getByText("No change yet").count()).toBe(0);
});

test("a dialog keeps its text after Esc, and after someone else has decided", async () => {
  const org = await testOrg();
  const goal = await org.single({ gates: ["start"] });
  const page = await visit(org, "/goals");
  await button(page, "New goal").click();
  await page.getByLabel("What should be built").fill("A long thought");
  await page.keyboard.press("Escape");
  await button(page, "New goal").click();
  expect(await page.getByLabel("What should be built").inputValue()).toBe("A long thought");
  await button(page, "Go back").click();

  await page.getByRole("link", { name: /Build it/ }).click();
  await button(page, "Deny").click();
  await page.getByLabel("Note").fill("Not this week");
  await org.decide(goal, "approve");
  await comeBack(page);
  await page.locator(".need").waitFor({ state: "detached" });
  await button(page.getByRole("dialog"), "Deny").click();
  await page.getByRole("dialog").getByText("was already approved by owner").waitFor();
  expect(await page.getByLabel("Note").inputValue()).toBe("Not this week");
});
