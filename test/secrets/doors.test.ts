import { expect, it } from "vitest";
import { gitHubToken, noise, privateKey } from "../support/credentials.ts";
import { gitHubOrg } from "../support/github/github-org.ts";
import { ran, testOrg } from "../support/test-org.ts";

const [OWN, TOKEN] = [noise(30, "own"), gitHubToken()];
const PASTED = `401 for ${OWN} and ${TOKEN}`;
const MASKED = "401 for *** and ***";

/** All that the org writes from now on, however briefly. */
async function watched(org) {
  const { store, blobs } = org.ports;
  await org.api.putSecret({ params: { name: "OWN" }, body: { value: OWN } });
  const [commit, written] = [store.commit.bind(store), []];
  store.commit = (writes, ...rest) => {
    written.push(writes);
    return commit(writes, ...rest);
  };
  return () => JSON.stringify([written, ...blobs.all.values()]);
}

function expectMasked(stored) {
  expect(stored).toContain(MASKED);
  expect([OWN, TOKEN].filter((secret) => stored.includes(secret))).toEqual([]);
}

it.each([
  ["a goal", "submit", { intent: `${"Long. ".repeat(500)}${PASTED}` }],
  ["a criterion", "reviseDone", { add: [{ kind: "review", criterion: PASTED }] }],
  ["a gate's reason", "openGate", { gate: "risk", reason: PASTED }],
  ["a decision's note", "decide", { decision: "deny", note: PASTED }],
  ["a retry's note", "retry", { note: PASTED }],
  ["mail", "sendMail", { to: "dev", text: PASTED }],
  ["memory", "addMemory", { text: PASTED }],
  ["a lesson", "addLesson", { text: PASTED }],
  ["a routine", "addRoutine", { employee: "dev", schedule: "daily 03:00", intent: PASTED }],
  ["a role's prompt", "defineRole", { name: "auditor", prompt: PASTED }],
])("masks secrets in %s before anything is stored, and says so", async (_, route, body) => {
  const org = await testOrg();
  const goal = await org.submit({ assignee: "dev", gates: ["start"] });
  if (route === "retry") await org.steer("cancel", goal);
  const stored = await watched(org);
  await org.call(route, route === "defineRole" ? body.name : goal, body);

  expectMasked(stored());
  expect(await org.told("secret.masked")).toHaveLength(1);
});

it.each([
  ["testCommand", "patchConfig", { testCommand: `KEY=${OWN} make` }, "ref:secret/OWN"],
  ["env.text", "patchConfig", { env: { text: OWN } }, "ref:secret/OWN"],
  [
    "done.0.command",
    "submit",
    { intent: "Go", done: [{ kind: "command", command: TOKEN }] },
    "github",
  ],
  ["files.roles/a.md", "importOrg", { files: { "roles/a.md": privateKey() } }, "a private key"],
])("refuses a secret in %s, where a mask would not work", async (field, route, body, what) => {
  const org = await testOrg();
  const stored = await watched(org);

  await expect(org.call(route, undefined, body)).rejects.toThrow(
    new RegExp(`^${field} looks like a secret: it holds [\\w ]*${what}`),
  );
  expect(stored()).toBe("[[]]");
});

it("knows the variables that settings refer to, the parts of a secret, and its encodings", async () => {
  const org = await testOrg({ provider: { api: "anthropic", key: "ref:env/KEY" } });
  const password = noise(10);
  await org.api.putSecret({
    params: { name: "DB" },
    body: { value: `redis://app:${password}@cache.eu-west.acme.io` },
  });
  const hex = Buffer.from(password).toString("hex");
  const goal = await org.submit({ intent: `provider-key, ${hex} at cache.eu-west.acme.io` });

  expect((await org.task(goal)).intent).toBe("***, *** at cache.eu-west.acme.io");
});

it("refuses no command for a plain word that is also a secret", async () => {
  const org = await testOrg();
  await org.api.putSecret({ params: { name: "DB" }, body: { value: "postgres" } });
  const { settings } = await org.api.patchConfig({ body: { testCommand: "make postgres" } });

  expect(settings.testCommand).toBe("make postgres");
});

it("masks such a word where it is given as a value, and leaves a goal's own words", async () => {
  const org = await testOrg();
  await org.api.putSecret({ params: { name: "DB" }, body: { value: "postgres" } });
  const intent = "Move to postgres. Try PGPASSWORD=postgres, or db://u:postgres@host";

  expect((await org.task(await org.submit({ intent }))).intent).toBe(
    "Move to postgres. Try PGPASSWORD=***, or db://u:***@host",
  );
});

it("masks an issue, its discussion, and a command in a comment", async () => {
  const org = await gitHubOrg();
  const stored = await watched(org);
  const issue = await org.repo.openIssue({ title: PASTED, body: PASTED });
  await org.after(issue.comment(PASTED));
  await org.after(issue.comment(`/downbeat ${PASTED}`));

  const [goal] = await org.goals();
  expect((await org.task(goal)).intent.split(MASKED).length).toBeGreaterThan(4);
  expectMasked(stored());
});

it("masks a review, and the log of a failing check", async () => {
  const org = await gitHubOrg();
  org.repo.required.protection = ["ci"];
  const { goal, pull } = await org.proposed();
  const stored = await watched(org);
  await org.after(org.repo.check(pull.branch, "ci", "failure", { log: PASTED }));
  await org.after(pull.review({ body: PASTED }));

  const repairs = await org.repairs(goal);
  expect(repairs.map(({ intent }) => intent.endsWith(MASKED))).toEqual([true, true]);
  expectMasked(stored());
});

it.each([
  ["private", true, true],
  ["public", false, false],
  ["of unknown visibility", undefined, false],
])("quotes output on GitHub only in private, where it is %s", async (_, isPrivate, isQuoted) => {
  const org = await gitHubOrg({ testCommand: "npm test", limits: { attempts: 1 } });
  org.repo.private = isPrivate;
  const { issue, goal } = await org.labelled();
  await org.passAll(({ kind }) => kind === "baseline");
  await (await org.claim("baseline")).report({ kind: "measured", runs: [ran("test", 1, "boom")] });
  const held = issue.comments[0].body;
  await org.steer("retry", goal, { acceptRedBaseline: true });
  while ((await org.task(goal)).status !== "failed")
    await (await org.claim("plan")).report({ kind: "failed", reason: "boom" });
  await org.elapse(60);
  const failed = issue.comments[0].body;

  expect(held).toContain("`/downbeat retry`");
  expect(failed).toContain("**Downbeat:** failed");
  for (const text of [held, failed]) {
    expect(text.includes("boom")).toBe(isQuoted);
    expect(text.includes(`downbeat show ${goal}`)).toBe(!isQuoted);
  }
});
