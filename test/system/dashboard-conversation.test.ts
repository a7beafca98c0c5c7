import { expect, test } from "vitest";
import { showCall, showOutput } from "../../runner-image/engines/shown.ts";
import { comeBack, faultsOf, withChromium } from "../support/chromium.ts";
import { DOT } from "../support/png.ts";
import { serveOrg } from "../support/staged-org.ts";
import { commitFor, planned, testOrg } from "../support/test-org.ts";

const open = withChromium();

const MARKUP = "<img src=x onerror=alert(1)>";

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const box = (page) => page.getByRole("textbox", { name: "Message" });
const turn = (page, hasText) => page.locator(".turn").filter({ hasText });
const messagesOf = async (org, id) => (await org.call("listMessages", id)).items;

async function visit(org, path) {
  return await open((await serveOrg(org))(path));
}

test("a goal's page is a conversation, in which a message shows who has read it", async () => {
  const org = await testOrg();
  const task = planned("export", { intent: "Write rows as JSON", criteria: ["No rows give []"] });
  const goal = await org.plan([task], { intent: "Add a --json flag" });
  await (await org.claim("work")).worked({ needsHuman: "Should it be indented?" });
  await org.call("tell", `${goal}-1`, { text: "By two spaces" });
  await org.pass("work");
  await (await org.claim("verify")).rejected("With no rows it prints nothing");
  const author = await org.claim("work");
  const text = `${showCall("shell", { command: "npm test" })}\n${showOutput("42 passed")}\n`;
  await author.api.putLog({ params: { chunk: 0 }, body: { text } });

  const page = await visit(org, `/goals/${goal}`);
  await page.getByText("This reaches its engineers, and its manager").waitFor();
  await box(page).fill(`Make it look so ${MARKUP}`);
  const attach = (name, mimeType) =>
    page.getByLabel("Attach pictures").setInputFiles({ name, mimeType, buffer: DOT });
  await attach("notes.txt", "text/plain");
  await page.getByText("notes.txt is no PNG").waitFor();
  await attach("look.png", "image/png");
  await page.getByRole("button", { name: "Remove look.png" }).waitFor();
  await page.getByRole("link", { name: "Events" }).click();
  await page.goBack();
  await press(page, "Send");
  await turn(page, MARKUP).getByText("not read yet").waitFor();
  await turn(page, MARKUP).getByAltText("look.png").waitFor();
  expect(await box(page).inputValue()).toBe("");

  await org.deliver();
  await org.claim("integrate");
  await turn(page, MARKUP).getByText("read by lead").waitFor();
  await turn(page, "is working").getByText("42 passed").waitFor();
  expect(await page.locator(".turn").allInnerTexts()).toEqual(
    [
      /^owner asked.*Add a --json flag/s,
      /^lead planned.*export/s,
      /^dev asked.*Should it be indented/s,
      /^owner answered.*By two spaces.*read by dev/s,
      /^dev handed in/,
      /^Rejected.*With no rows it prints nothing/s,
      /^owner wrote/,
      /^dev is working/,
      /^lead is reviewing/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  await turn(page, "planned").locator("summary").click();
  await page.getByText("No rows give []").waitFor();
  expect(await faultsOf(page, "conversation")).toEqual([]);
});

test("an answer is refused, and kept, once someone else has answered its question", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await (await org.claim("work")).worked({ needsHuman: "Which database?" });
  const page = await visit(org, `/goals/${goal}`);
  await page.getByText("This answers the open question").waitFor();
  await box(page).fill("Postgres, I think");
  await press(page, "Answer");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Your answer").fill("Postgres");
  const isRefused = async (scope, name, why) => {
    await press(scope, name);
    await scope.getByRole("alert").getByText(why).waitFor();
  };

  await org.call("tell", goal, { text: "SQLite" });
  await comeBack(page);
  await page.locator(".need").waitFor({ state: "detached" });
  await isRefused(dialog, "Answer", /no longer open, so nothing was sent.$/);

  await (await org.claim("work")).worked({ needsHuman: "May I drop the old table?" });
  await page.locator(".need").getByText("May I drop").waitFor();
  await isRefused(dialog, "Answer", "It now asks: May I drop the old table?");
  expect(await dialog.getByLabel("Your answer").inputValue()).toBe("Postgres");
  expect(await faultsOf(page, "stale-answer")).toEqual([]);
  await page.keyboard.press("Escape");

  await isRefused(page.locator(".composer"), "Send the answer", "no longer open");
  expect(await box(page).inputValue()).toBe("Postgres, I think");
  expect(await messagesOf(org, goal)).toMatchObject([{ text: "SQLite" }]);
  await box(page).fill("No, keep it");
  await page.keyboard.press("Control+Enter");
  await turn(page, "No, keep it").getByText("May I drop the old table?").waitFor();
});

test("a message begun before a question was asked does not answer it", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await org.passAll(({ kind }) => kind === "work");
  const worker = await org.claim("work");
  const page = await visit(org, `/goals/${goal}`);
  await box(page).fill("Yes, and use tabs");
  await worker.worked({ needsHuman: "May I drop the old table?" });
  await page.getByText("so it does not answer that").waitFor();
  await press(page, "Send");
  await turn(page, "Yes, and use tabs").waitFor();
  expect((await org.task(goal)).hold.detail).toContain("May I drop");
});

test("a message retries a failed goal, and starts a linked goal from a done one", async () => {
  const org = await testOrg();
  const goal = await org.single();
  await org.fail(goal);
  const page = await visit(org, `/goals/${goal}`);
  await page.getByText("nobody reads this until it is retried").waitFor();
  await press(page, "Write a message");
  await page.keyboard.type("Use the new parser");
  // The org takes the first try, whose reply is lost.
  const lose = (route) => route.fetch().then(() => route.abort());
  await page.route("**/messages", lose, { times: 1 });
  await press(page, "Send");
  await page.locator(".composer").getByRole("alert").waitFor();
  await press(page, "Send");
  await page.getByRole("status").getByText("goes on, with your message").waitFor();
  expect(await messagesOf(org, goal)).toMatchObject([{ text: "Use the new parser" }]);

  await org.passAll();
  await page.getByText("starts a linked goal from its result. That costs money").waitFor();
  await box(page).fill("Now document it");
  await page.getByLabel("Its cap").fill("3");
  expect(await faultsOf(page, "done")).toEqual([]);
  await press(page, "Start a linked goal");
  await page.getByRole("link", { name: /^It started the linked goal/ }).click();
  await page.getByRole("heading", { level: 1, name: "Now document it" }).waitFor();
  await page.locator(".about").getByText("of $3.00").waitFor();
  await page.getByRole("link", { name: `It continues the goal ${goal}` }).click();
  await page.getByRole("link", { name: /^The work goes on in the goal/ }).waitFor();
});

test("a comment on a line of the diff is a message, which sends the work back", async () => {
  const org = await testOrg();
  const goal = await org.single({ gates: ["result"] });
  const author = await org.claim("work");
  const change = { base: author.job.tip, commit: commitFor("sum"), unresolved: [] };
  await author.report(
    { kind: "worked", result: { summary: "Add" }, ...change },
    "diff --git a/sum.js b/sum.js\n@@ -7,2 +7,2 @@\n-return 0;\n+return a - b;\n }\n",
  );
  await org.passAll();
  const page = await visit(org, `/goals/${goal}/diff`);
  await page.getByRole("button", { name: "Comment on sum.js, removed line 7" }).focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const dialog = page.getByRole("dialog", { name: "Comment on sum.js, line 7" });
  await dialog.getByText("This sends the work back").waitFor();
  await dialog.getByRole("textbox").fill("That subtracts");
  expect(await faultsOf(page, "comment")).toEqual([]);
  await dialog.getByRole("button", { name: "Send" }).waitFor();
  await dialog.getByRole("textbox").press("Control+Enter");
  await page.getByRole("status").getByText("goes back to dev").waitFor();
  expect(await messagesOf(org, goal)).toMatchObject([
    { text: "In sum.js, line 7:\n> return a - b;\n\nThat subtracts" },
  ]);
});
