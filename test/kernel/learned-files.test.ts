import { describe, expect, it } from "vitest";
import { activeVersion, addVersion, withLine } from "../support/experiments.ts";
import { testOrg } from "../support/test-org.ts";

const ALL = { lessons: "true", memory: "true", harness: "true" };
const exported = async (org, query = ALL) => (await org.api.exportOrg({ query })).files;
const imported = async (org, files, dryRun) =>
  (await org.call("importOrg", undefined, { files, dryRun })).changes;
const file = (body, ...lines) => ["---", ...lines, "---", body].join("\n");

/** It has a librarian's lesson and a person's, memory, and three versions, the last one active. */
async function learnedOrg() {
  const org = await testOrg();
  const goal = await org.single();
  await org.fail(goal);
  const librarian = await org.claim("learn");
  await librarian.learned([
    {
      op: "add",
      domain: "dates",
      text: "Use UTC: «always».\n\n---\nReally.",
      cites: [librarian.facts.study.events[0].id],
    },
  ]);
  await org.call("addLesson", undefined, { text: "Mine." });
  await org.call("addMemory", undefined, {
    text: "We ship on Fridays.",
    scope: "project",
    owner: "repo",
  });
  await addVersion(org, {
    ...(await withLine(org, "work", "More.")),
    roles: { engineer: { tier: "strong" } },
    passThreshold: 0.8,
  });
  const { pages } = await org.api.getVersion({ params: { id: "v1" } });
  await org.call(
    "promote",
    await addVersion(
      org,
      { pages: { work: pages.work, style: "Terse." }, roles: { engineer: {} } },
      "v2",
    ),
  );
  return { org, goal };
}

it("are exported only on request", async () => {
  const { org } = await learnedOrg();
  const folders = async (query) => [
    ...new Set(Object.keys(await exported(org, query)).map((path) => path.split("/")[0])),
  ];
  expect(await folders({})).toEqual(["org.md", "employees", "budgets"]);
  expect((await folders({ lessons: "true" })).slice(3)).toEqual(["lessons"]);
  expect((await folders(ALL)).slice(3)).toEqual(["lessons", "harness", "memory"]);
});

it.each([
  ["as they are", (text) => text],
  ["with a byte order mark and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("give the same bytes in another org, when saved %s", async (_, save) => {
  const [{ org: from }, to] = [await learnedOrg(), await testOrg()];
  const files = await exported(from);
  const saved = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)]));
  const planned = await imported(to, saved, true);
  expect(await to.list("listLessons")).toEqual([]);
  expect(await imported(to, saved)).toEqual(planned);
  expect(planned).toEqual(expect.arrayContaining(["add harness/v3", "promote v3"]));
  expect(await exported(to)).toEqual(files);
  expect(await to.call("getVersion", "active")).toEqual(await from.call("getVersion", "active"));
  expect([await imported(to, saved), await imported(from, saved)]).toEqual([[], []]);
});

it("can be written and edited by hand", async () => {
  const org = await testOrg();
  const files = {
    "lessons/utc.md": file("Use UTC.", "domain: Dates"),
    "memory/friday.md": file("We ship on Fridays."),
    "harness/v2/version.md": file("Shorter.", "parent: v1", "status: active"),
    "harness/v2/style.md": "Terse.",
  };
  await imported(org, files);
  expect(await imported(org, files)).toEqual([]);
  const edited = {
    "lessons/utc.md": file("Use UTC, always."),
    "memory/friday.md": file("Thursdays.", "scope: team", "owner: lead"),
  };
  expect(await imported(org, edited)).toEqual(["change lessons/utc.md", "change memory/friday.md"]);
  expect(await org.list("listLessons")).toMatchObject([
    { id: "utc", domain: "global", byAgent: false },
  ]);
  expect(await org.list("listMemory")).toMatchObject([{ scope: "team", text: "Thursdays." }]);
  await org.single();
  const { job, facts } = await org.claim("work");
  expect([job.agent.instructions, facts.lessons, facts.memory]).toEqual([
    expect.stringContaining("Terse."),
    ["Use UTC, always."],
    [expect.stringContaining("Thursdays.")],
  ]);
});

it("may give a time as people write one", async () => {
  const org = await testOrg();
  await imported(org, { "memory/x.md": file("So.", "at: 2026-03-01 09:30:00+0100") });
  expect(await org.list("listMemory")).toMatchObject([{ at: "2026-03-01T08:30:00.000Z" }]);
});

it("say so of memory that nobody would read", async () => {
  const files = {
    "employees/new.md": file("", "role: engineer"),
    "memory/a.md": file("So.", "scope: project", "owner: shop"),
    "memory/b.md": file("So.", "scope: private", "owner: new"),
  };
  expect((await imported(await testOrg(), files)).slice(1)).toEqual([
    'add memory/a.md (nobody reads it while the org has no repository "shop")',
    "add memory/b.md",
  ]);
});

describe("a bad one changes nothing", () => {
  const version = (name, ...lines) => ({ [`harness/${name}/version.md`]: file("Why.", ...lines) });
  const many = Object.fromEntries(
    Array.from({ length: 26 }, (_, at) => [`lessons/n${at}.md`, file(`No. ${at}`, "domain: full")]),
  );
  it.each([
    [
      "a false citation",
      (goal) => ({ "lessons/x.md": file("So.", "domain: a", `cites: [${goal}_00000999_000]`) }),
      /lessons\/x.md:3: .*never happened/,
    ],
    [
      "a citation that is no id",
      () => ({ "lessons/x.md": file("So.", "cites: [yesterday]") }),
      /never happened/,
    ],
    [
      "an empty lesson",
      () => ({ "lessons/x.md": file("") }),
      /the lesson, below the front matter: it is empty/,
    ],
    [
      "a lesson with two texts",
      () => ({ "lessons/x.md": file("One.", "text: Two.") }),
      /x.md:2: unknown key "text"/,
    ],
    [
      "a time with no zone",
      () => ({ "memory/x.md": file("So.", "at: 2026-03-01 09:30") }),
      /x.md:2: at: give a time with its zone/,
    ],
    ["too many lessons", () => many, /has its 25 lessons/],
    [
      "memory with no owner",
      () => ({ "memory/x.md": file("So.", "scope: team") }),
      /owner: give one/,
    ],
    [
      "an edited version",
      () => ({ ...version("v2", "parent: v1"), "harness/v2/work.md": "Other" }),
      /a version never changes/,
    ],
    ["an edited v1", () => ({ "harness/v1/work.md": "Other" }), /a version never changes/],
    [
      "a shorter checklist",
      () => ({ ...version("v4", "parent: v3"), "harness/v4/checklist.md": "- One." }),
      /checklist only grows/,
    ],
    ["a lower threshold", () => version("v4", "parent: v3", "passThreshold: 0.7"), /never drops/],
    ["an unknown parent", () => version("v4", "parent: v9"), /an earlier version/],
    [
      "a misspelt page",
      () => ({ ...version("v4", "parent: v3"), "harness/v4/wrok.md": "x" }),
      /did you mean work.md/,
    ],
    [
      "two active versions",
      () => ({
        ...version("v1", "status: active"),
        ...version("v4", "parent: v3", "status: active"),
      }),
      /only one can be/,
    ],
    ["a stray file", () => ({ "harness/work.md": "x" }), /version's folder/],
  ])("for %s", async (_, make, reason) => {
    const { org, goal } = await learnedOrg();
    const before = await exported(org);
    const files = {
      "employees/new.md": file("", "role: engineer"),
      "lessons/good.md": file("Good."),
      ...make(goal),
    };
    await expect(imported(org, files)).rejects.toThrow(reason);
    expect([await exported(org), await activeVersion(org)]).toEqual([before, "v3"]);
  });
});
