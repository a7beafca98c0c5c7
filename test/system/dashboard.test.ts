import { writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { request } from "undici";
import { expect, test } from "vitest";
import { withChromium } from "../support/chromium.ts";
import { spend } from "../support/money.ts";
import { Project, until } from "../support/project.ts";
import { serveOrg } from "../support/staged-org.ts";
import { planned, testOrg } from "../support/test-org.ts";

const open = withChromium();

const MARKUP = "<img src=x onerror=alert(1)>";

/** Presses a button, fills in its dialog, and confirms. */
async function act(page, name, fields = {}, confirm = name) {
  await page.getByRole("button", { name, exact: true }).first().click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.getByRole("button", { name: confirm, exact: true }).click();
}

function statusIs(page, status) {
  return page.locator(".about").getByText(status, { exact: true }).waitFor();
}

test("a goal is submitted, followed live, approved and read, and its markup stays text", async () => {
  const project = new Project();
  const script = {
    plan: { tasks: [planned("first"), planned("second", { dependsOn: ["first"] })] },
    work: {
      first: [
        `printf '\\033[31m${MARKUP}\\033[0m\\nIt is waiting for the test.\\n'`,
        'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done',
        `echo "if (admin) \u202e${MARKUP}" > "${MARKUP}.txt"`,
      ].join("; "),
      second: "echo two > two",
    },
  };
  await project.init(project.scripted(script));
  const server = project.start(["serve", "--port", "0"]);
  const [link] = await until(() => /http:\S+#token=\w+/.exec(server.stdout + server.stderr));
  const page = await open(link);

  await page.getByRole("button", { name: "New goal" }).click();
  expect(page.url()).not.toContain("token");
  await page.getByLabel("What should be built").fill(`Show ${MARKUP}`);
  await page.getByLabel("Ask a person").check();
  await page.getByRole("button", { name: "Submit" }).click();
  await page.getByRole("heading", { level: 1, name: `Show ${MARKUP}` }).waitFor();
  const goal = page.url().split("/").at(-1);
  await page.getByRole("link", { name: /^second waiting after first/ }).waitFor();
  expect(await page.locator(".arrow").count()).toBe(1);

  await page.getByRole("link", { name: /^first working/ }).click();
  await page.getByRole("heading", { level: 1, name: "first" }).waitFor();
  await page.getByRole("link", { name: "Log", exact: true }).click();
  const log = page.getByRole("region", { name: "Log", exact: true });
  await log.getByText("It is waiting").waitFor();
  expect((await log.innerText()).split("\n")).toContain(MARKUP);
  expect(await page.locator("img").count()).toBe(0);
  writeFileSync(project.outside("go"), "");
  await statusIs(page, "done");

  await page.getByRole("link", { name: goal, exact: true }).click();
  await page.getByRole("link", { name: "Read the diff" }).click();
  await page.getByText(`${MARKUP}.txt`).waitFor();
  expect(await page.locator(".added code").allTextContents()).toEqual([
    `if (admin) <U+202E>${MARKUP}`,
    "two",
  ]);
  expect(await page.locator("img").count()).toBe(0);

  await act(page, "Approve", { Note: "Looks right" });
  await statusIs(page, "done");
  expect(await project.json("show", goal)).toMatchObject({
    status: "done",
    origin: { kind: "dashboard" },
    evidence: { approvals: [{ kind: "result" }] },
  });

  const asOther = (path, options) =>
    request(new URL(path, link), { headers: { host: "other.example" }, ...options });
  for (const path of ["/", "/health", "/v1/status", "/gateway/v1/messages"]) {
    expect(await (await asOther(path)).body.json()).toMatchObject({ status: 403 });
  }
  // Through a tunnel, which may send it in chunks.
  const delivery = await asOther("/webhooks/github", {
    method: "POST",
    body: Readable.from(["{}"]),
  });
  expect((await delivery.body.json()).detail).toContain("The signature is missing");

  server.child.kill();
  await page.getByText("This page is out of date").waitFor();
});

test("a viewer follows a shared link, signs in, is offered nothing, and is refused", async () => {
  const org = await testOrg();
  const goal = await org.single({ gates: ["result"] });
  await org.passAll();
  const { id, token } = await org.call("createToken", undefined, { name: "Ana", scope: "viewer" });
  const page = await open((await serveOrg(org))(`/goals/${goal}`, ""));
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("An operator can decide").waitFor();
  expect(await page.getByRole("main").getByRole("button").count()).toBe(0);

  const refusal = await page.evaluate(async (path) => {
    const headers = { authorization: `Bearer ${localStorage.getItem("downbeat.token")}` };
    return (await fetch(path, { method: "POST", headers, body: '{"decision":"approve"}' })).json();
  }, `/v1/approvals/${goal}/decision`);
  expect(refusal).toMatchObject({ status: 403, detail: expect.stringContaining("operator scope") });
  expect(await org.task(goal)).toMatchObject({ status: "held" });

  await org.call("revokeToken", id);
  await page.getByRole("link", { name: "Team" }).click();
  await page.getByText("That token is unknown or revoked").waitFor();
  expect(await page.evaluate(() => localStorage.getItem("downbeat.token"))).toBeNull();
});

test("an operator raises a budget, cancels, retries and denies", async () => {
  const org = await testOrg();
  const goal = await org.single({ budgetUsd: 1, gates: ["result"] });
  const runner = await org.claim("work");
  await spend(org, runner, 2);
  await runner.worked();
  const { token } = await org.call("createToken", undefined, { name: "Bo", scope: "operator" });
  const page = await open((await serveOrg(org))("/", token));

  await act(page, "Raise budget", { "New cap": "0.5" }, "Raise");
  await page.getByRole("dialog").getByText("The cap is already $1.00").waitFor();
  await page.getByLabel("New cap").fill("7");
  await page.keyboard.press("Enter");
  await page.getByRole("status").getByText("The cap is now $7.00.").waitFor();
  expect(await org.task(goal)).toMatchObject({ budgetUsd: 7, moving: true });

  await page.getByRole("link", { name: /^Build it .* of \$7/ }).click();
  await act(page, "Cancel", {}, "Cancel it");
  await statusIs(page, "cancelled");
  await act(page, "Retry", { Note: "Once more" });
  await statusIs(page, "ready");
  await org.deliver();
  await org.passAll();
  await act(page, "Deny", { Note: "Not now" });
  await statusIs(page, "cancelled");
  expect(await org.task(goal)).toMatchObject({ reason: "denied by Bo: Not now" });
  const { items } = await org.call("listMessages", goal);
  expect(items).toMatchObject([{ from: "Bo", text: "Once more" }]);
});

test("it works by keyboard, keeps a search in its link, and keeps the theme", async () => {
  const org = await testOrg();
  for (const intent of ["Mend the parser", "Add a flag"]) await org.submit({ intent });
  const page = await open((await serveOrg(org))("/goals"), { colorScheme: "light" });
  const rows = page.locator(".goal-row strong");
  await rows.first().waitFor();
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await press("Tab");
  expect(await focused()).toBe("Skip to the content");
  await press("Enter", "Tab", "Enter");
  await page.getByRole("dialog", { name: "New goal" }).waitFor();
  await press("Escape");
  expect(await focused()).toBe("New goal");
  await press("Tab");
  await page.keyboard.type("the parser");
  await expect.poll(() => rows.allTextContents(), { timeout: 20_000 }).toEqual(["Mend the parser"]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Switch to light" }).click();
  await page.getByRole("button", { name: "Switch to dark" }).click();
  await page.reload();
  await rows.first().waitFor();
  expect(await rows.allTextContents()).toEqual(["Mend the parser"]);
  expect(await background()).not.toBe(light);
});
