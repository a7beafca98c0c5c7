import { describe, expect, it } from "vitest";
import { shapeOrg } from "../support/shaped-org.ts";
import { testOrg } from "../support/test-org.ts";

const exported = async (org) => (await org.api.exportOrg({})).files;
const imported = async (org, files, dryRun) =>
  (await org.call("importOrg", undefined, { files, dryRun })).changes;
const file = (...lines) => ["---", ...lines, "---", ""].join("\n");

async function shapedFiles() {
  const org = await testOrg();
  await shapeOrg(org.api);
  return await exported(org);
}

it("gives the same bytes after a round trip, and a second import changes nothing", async () => {
  const [files, org] = [await shapedFiles(), await testOrg({ goalBudgetUsd: 3 })];
  await imported(org, files);
  expect(await exported(org)).toEqual(files);
  expect(await imported(org, files)).toEqual([]);
  expect(await org.told("org.imported")).toHaveLength(1);
});

it("reads files that an editor has saved with a byte order mark and CRLF", async () => {
  const [files, org] = [await shapedFiles(), await testOrg()];
  const saved = Object.entries(files).map(([path, text]) => [
    path,
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  ]);
  await imported(org, Object.fromEntries(saved));
  expect(await exported(org)).toEqual(files);
});

it("tells in a dry run what an import would change, and changes nothing", async () => {
  const [files, org] = [await shapedFiles(), await testOrg()];
  const before = await exported(org);
  const changes = await imported(org, files, true);
  expect(await exported(org)).toEqual(before);
  expect(changes).toEqual(
    expect.arrayContaining([
      "add employees/sam.md",
      "change employees/dev.md",
      expect.stringMatching(/^change org\.md/),
    ]),
  );
  expect(await imported(org, files)).toEqual(changes);
});

it("changes one line of one file for one edit", async () => {
  const org = await testOrg();
  const before = await exported(org);
  await org.call("editEmployee", "dev", { slots: 5 });
  const dev = before["employees/dev.md"].replace("slots: 3", "slots: 5");
  expect(await exported(org)).toEqual({ ...before, "employees/dev.md": dev });
});

it("imports more than fits in one commit, in any order", async () => {
  const org = await testOrg();
  const files = Array.from({ length: 120 }, (_, at) => [
    `employees/m${at}.md`,
    file("role: manager", `reportsTo: ${at === 119 ? "lead" : `m${at + 1}`}`),
  ]);
  expect(await imported(org, Object.fromEntries(files))).toHaveLength(120);
  expect(await org.list("listEmployees")).toHaveLength(125);
});

it("terminates by import as by command", async () => {
  const org = await testOrg();
  await org.hire("eve", "engineer", { reportsTo: "dev" });
  await org.single();
  await org.claim("work");
  const gone = file("role: engineer", "reportsTo: lead", "status: terminated");
  await imported(org, { "employees/dev.md": gone });
  expect((await org.claim("work")).facts).toMatchObject({ employee: "eve", manager: "lead" });
});

describe("one bad file changes nothing, and is named with its line:", () => {
  const routine = (...lines) => `${file("employee: dev", ...lines)}\nTidy up\n`;
  const gone = (boss) => file("role: manager", "status: terminated", `reportsTo: ${boss}`);
  it.each([
    ["employees/x.md", "role: engineer\n", 1, "front matter"],
    ["employees/x.md", file("role: engineer", "role: pm"), 3, "unique"],
    ["employees/x.md", file("slots: 1", "role: wizard"), 3, "Unknown role"],
    ["employees/x.md", file("role: pm", "slot: 2"), 3, 'did you mean "slots"'],
    ["employees/x.md", file("role: pm", "reportsTo: bob"), 3, 'Unknown employee "bob"'],
    ["employees/lead.md", file("role: manager", "reportsTo: dev"), 3, "cycle"],
    ["employees/lead.md", gone("dev"), 4, "cycle"],
    ["employees/lead.md", gone("bob"), 4, 'Unknown employee "bob"'],
    ["employees/DEV.md", file("role: pm"), 1, "already an employee"],
    ["employees/x.md", file("role: pm", "name: good"), 3, "same employee"],
    ["budgets/org.md", file("window: week", "usd: -5"), 3, "usd"],
    ["budgets/org.md", file("usd: lots"), 2, "usd"],
    ["budgets/bob.md", file("usd: 5"), 1, "neither org nor an employee"],
    ["roles/r.md", file("done:", "  - tests", "  - luck"), 4, 'give "tests"'],
    ["roles/r.md", file("tier: fast", "env:", "  API_TOKEN: hunter2abcd"), 3, "ref:"],
    ["roles/Fixer.md", file("tier: fast"), 1, "already a role called fixer"],
    ["routines/r.md", routine("schedule: daily 9:00", "timezone: Mars/Base"), 4, "time zone"],
    ["routines/r.md", routine("schedule: cron 0 0 30 2 *"), 3, "never"],
    ["org.md", file("limits:", "  attempts: 0"), 3, "limits.attempts"],
    ["org.md", file("concurrency: 2", "provider:", "  key: sk-raw"), 4, "never the secret"],
    ["notes.md", file(), 1, "neither org.md"],
  ])("%s of %j", async (path, text, line, cause) => {
    const org = await testOrg();
    await org.call("defineRole", "", { name: "fixer" });
    const before = await exported(org);
    const files = { "employees/good.md": file("role: pm"), [path]: text };
    const { message } = await imported(org, files).catch((error) => error);
    expect(message).toContain(`${path}:${line}: `);
    expect(message).toContain(cause);
    expect(await exported(org)).toEqual(before);
  });
});

it("names the settings that a partial org.md would take away", async () => {
  const org = await testOrg({ oversight: { gates: ["plan"] } });
  expect(await imported(org, { "org.md": file("concurrency: 2") }, true)).toEqual([
    "change org.md (concurrency, oversight.gates)",
  ]);
});
