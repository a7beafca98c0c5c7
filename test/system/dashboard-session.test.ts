import { expect, test } from "vitest";
import { faultsOf, withChromium } from "../support/chromium.ts";
import { serveOrg } from "../support/staged-org.ts";
import { testOrg } from "../support/test-org.ts";

const open = withChromium();

const storedToken = (page) => page.evaluate(() => localStorage.getItem("downbeat.token"));
const signedInAs = (page, name) => page.locator(".account").getByText(name).waitFor();
const signedOut = (page) => page.getByRole("heading", { name: "Sign in" }).waitFor();

async function secondTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

test("to sign out in one tab signs out the other", async () => {
  const link = await serveOrg(await testOrg());
  const first = await open(link());
  await signedInAs(first, "owner");
  const second = await secondTab(first, link("/goals", ""));
  await second.getByRole("button", { name: "New goal" }).waitFor();
  await first.getByRole("button", { name: "Sign out" }).click();
  await signedOut(second);
  expect(await storedToken(second)).toBeNull();
});

test("an old tab's refusal leaves a newer sign-in alone", async () => {
  const org = await testOrg();
  const { id, token } = await org.call("createToken", undefined, { name: "Ana", scope: "viewer" });
  const link = await serveOrg(org);
  const old = await open(link("/", token));
  await signedInAs(old, "Ana");
  const held = new Promise((hold) => old.route("**/v1/routines*", hold, { times: 1 }));
  await old.getByRole("link", { name: "Routines" }).click();
  const request = await held;
  await org.call("revokeToken", id);

  const newer = await secondTab(old, link());
  await signedInAs(newer, "owner");
  const refusal = old.waitForResponse((reply) => reply.status() === 401);
  await request.continue();
  await (await refusal).finished();
  await old.getByText("No routines yet").waitFor();
  await signedInAs(old, "owner");
  expect(await storedToken(newer)).toBe("owner-token");
});

test("a mangled link gives the form and erases no sign-in, and an unknown path gives a page", async () => {
  const link = await serveOrg(await testOrg());
  const page = await open(link("/", "owner-to…"));
  await page.getByText("That link is damaged").waitFor();
  await page.getByLabel("Token").fill("owner-token");
  await page.keyboard.press("Enter");
  await signedInAs(page, "owner");

  await page.goto(link("/", "owner-tok"));
  await page.getByText("That token is unknown or revoked").waitFor();
  expect((await page.goto(link("/gaols/x", ""))).status()).toBe(404);
  await page.getByRole("heading", { name: "No such page" }).waitFor();
});

test("a page says within 15 seconds that the org hangs, and recovers with it", async () => {
  const link = await serveOrg(await testOrg());
  const page = await open(link("/health", ""));
  // From here on, the page's time moves only as the test says.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.goto(link("/lessons"));
  while (!(await page.getByText("No lessons yet").isVisible())) await page.clock.runFor(1);
  const hung = [];
  await page.route("**/v1/**", (request) => hung.push(request));
  await page.clock.runFor(15_000);
  const warning = page.getByText("This page is out of date");
  await warning.waitFor();

  await page.route("**/v1/**", (request) => request.continue());
  await page.clock.resume();
  await Promise.all(hung.map((request) => request.continue()));
  await warning.waitFor({ state: "detached" });
  expect(hung.length).toBeGreaterThan(0);
});

test("a goal that is edited after a lost reply is not made twice unasked", async () => {
  const org = await testOrg();
  const page = await open((await serveOrg(org))());
  const loseReply = async (request) => {
    await request.fetch();
    await request.abort();
  };
  await page.route("**/v1/tasks", loseReply, { times: 1 });
  const submit = async (intent) => {
    await page.getByLabel("What should be built").fill(intent);
    await page.getByRole("button", { name: "Submit" }).click();
  };
  await page.getByRole("button", { name: "New goal" }).click();
  await page.getByLabel("Priority").waitFor();
  await submit("Add a cart");
  await page.getByText("Cannot reach Downbeat").waitFor();
  const [{ id }] = await org.list("listGoals");
  await submit("Add a cart, with coupons");
  await page.getByText(`Your earlier try did arrive, and is goal ${id}`).waitFor();
  expect(await org.list("listGoals")).toHaveLength(1);
  expect(await faultsOf(page, "lost-reply")).toEqual([]);

  await page.getByRole("button", { name: "Submit" }).click();
  await page.getByRole("heading", { level: 1, name: "Add a cart, with coupons" }).waitFor();
  expect(await org.list("listGoals")).toHaveLength(2);
});
