import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

const AUDITOR = fileURLToPath(new URL("../../docs/examples/security-auditor.md", import.meta.url));

async function given(script = { work: { goal: 'touch "file-$(ls | wc -l)"' } }) {
  const project = new Project();
  await project.init(project.scripted(script));
  // Its words are split at spaces, and those that follow it are not.
  const say = async (line, ...rest) => {
    const { code, stdout, stderr } = await project.cli(...line.split(" "), ...rest);
    expect({ line, code, stderr: code ? stderr : "" }).toEqual({ line, code: 0, stderr: "" });
    return stdout;
  };
  return { project, say };
}

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".md"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

it("shapes an org, and carries it to another as the same bytes", async () => {
  const { project, say } = await given();
  await say("hire api-lead --role manager --reports-to lead");
  await say("employee move dev --reports-to api-lead");
  await say("employee slots dev 5");
  await say("employee pause critic");
  await say("terminate tuner");
  await say("role add", AUDITOR);
  await say("hire audrey --role security-auditor --reports-to api-lead");
  await say("budget set dev 12.50 --window weekly");
  expect(await say("employee list")).toMatchInlineSnapshot(`
    "lead          manager           1 slot
    ├─ api-lead   manager           1 slot
    │  ├─ audrey  security-auditor  1 slot
    │  └─ dev     engineer          5 slots
    ├─ critic     reviewer          3 slots  paused
    └─ scribe     librarian         1 slot
    "
  `);
  expect(await say("role list")).toMatch(/security-auditor +makes finding +custom +claude-/);
  expect(await say("report")).toMatch(
    /dev +\$0\.00 of \$12\.50 this week[\s\S]*audrey-weekly-audit/,
  );

  const [first, second] = [project.outside("first"), project.outside("second")];
  await say("export", first);
  const other = await given();
  expect(await other.say("import --dry-run", first)).toContain("Would make");
  expect(await other.say("employee list")).not.toContain("audrey");
  await other.say("import", first);
  expect(await other.say("import", first)).toContain("Nothing changes");
  await other.say("export", second);
  expect(filesIn(second)).toEqual(filesIn(first));

  await say("budget set dev none");
  writeFileSync(join(first, "README.md"), "Ours.");
  expect(await say("export", first)).toContain("Removed budgets/dev.md");
  expect(existsSync(join(first, "README.md"))).toBe(true);
});

it("exports over nothing but an export, and names the line of a bad file", async () => {
  const { project, say } = await given();
  const folder = project.outside("notes");
  mkdirSync(join(folder, "roles"), { recursive: true });
  writeFileSync(join(folder, "roles/writer.md"), "---\noutcome: doc\ntier: best\n---\nWrite.\n");
  expect(await project.cli("export", folder)).toMatchObject({ code: 2 });
  expect(Object.keys(filesIn(folder))).toEqual(["roles/writer.md"]);

  const { code, stderr } = await project.cli("import", folder);
  expect([code, stderr]).toEqual([2, expect.stringContaining("roles/writer.md:3: tier")]);
  expect(await say("role list")).not.toContain("writer");

  mkdirSync(join(folder, "Routine"));
  expect((await project.cli("import", folder)).stderr).toContain("Rename it to routines");
});

it("keeps a routine through its revisions, and runs what it fires", async () => {
  const { project, say } = await given();
  const add = ["routine", "add", "--employee", "dev", "--intent", "Tidy on {{date}}"];
  const { id, nextAt } = await project.json(...add, "--weekly", "MON@9:00", "--env", "A=1");
  expect([new Date(nextAt).getUTCDay(), nextAt.slice(11)]).toEqual([1, "09:00:00.000Z"]);
  await say(`routine revise ${id} --every 2h --timezone asia/tokyo --env B=2 --unset-env A`);
  expect(await project.json("routine", "show", id)).toMatchObject({
    schedule: { kind: "every", minutes: 120 },
    timezone: "Asia/Tokyo",
    env: { B: "2" },
  });
  expect(await say(`routine restore ${id} 1`)).toContain("revision 3");
  expect(await say(`routine pause ${id}`)).toContain("paused");
  expect(await say(`routine resume ${id}`)).toContain(nextAt);

  const { goal } = await project.json("routine", "fire", id);
  await say("drain");
  expect(await say(`show ${goal}`)).toMatch(/done[\s\S]*Tidy on \d{4}-\d\d-\d\d[\s\S]*routine/);
  const shown = await say(`routine show ${id}`);
  expect(shown).toContain(`fired (revision 3): goal ${goal}`);
  expect(shown).toMatch(
    /schedule: weekly mon@09:00 \(UTC\) → every 2h \(Asia\/Tokyo\)\s+env B: 2\s+env A: 1 → not set/,
  );
  await say(`routine remove ${id}`);
  expect(await project.json("routine", "list")).toEqual([]);
});

it("drives the goals that a goal follows first, and stops where one is held", async () => {
  const { project, say } = await given();
  const first = await project.json("submit", "First", "--assignee=dev", "--dod=command: true");
  await say(`gate open ${first.id} --reason`, "Look first");
  const waiting = await project.cli("run", "Second", "--assignee", "dev", "--after", first.id);
  expect([waiting.code, waiting.stdout]).toEqual([3, expect.stringContaining("Look first")]);
  const [, second] = /Goal (\w+)/.exec(waiting.stdout);

  await say(`dod revise ${second} --add`, "command: test -f file-2");
  expect(await say(`dod revise ${second} --remove review`)).toContain("review (to go)");
  await say(`deny ${(await project.json("dod", "show", second)).pending.approval}`);
  await say("mail send dev", "Mind \u001b[31mthe gap");
  await say(`approve ${first.id}`);
  const goal = await project.json("resume", second);

  expect(goal).toMatchObject({ status: "done", origin: { kind: "cli" }, dependsOn: [first.id] });
  expect(project.git("ls-tree", "--name-only", goal.branch)).toMatch(/file-2\nfile-3/);
  expect(await say("mail list")).toContain("Mind the gap");
  expect(await say("memory list --employee dev")).toContain(first.id);
  const { items, cursor } = await project.json("events", "--goal", second, "--limit", "2");
  const rest = await project.json("events", "--goal", second, "--cursor", cursor);
  const all = await project.json("events", "--goal", second);
  expect([...items, ...rest.items]).toEqual(all.items);
});

it("refuses bad input with exit code 2 and its cause, and changes nothing", async () => {
  const { project, say } = await given();
  await say("hire sub --role manager --reports-to lead");
  await say("routine add --employee dev --intent Tidy --daily 9:00 --id tidy");
  await say("export", project.outside("before"));
  const routine = "routine add --employee dev --intent Tidy";
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  const cases = [
    ["employee move lead --reports-to sub", /cycle|lead → sub|reports to/],
    ["employee move dev", /--reports-to/],
    ["hire dev --role engineer", /dev/],
    ["hire new --role enginer", /enginer/],
    ["hire new --role engineer --slots 0", /from 1/],
    ["terminate nobody", /nobody/],
    [routine, /--cron/],
    [`${routine} --daily 25:00`, /time/],
    [`${routine} --daily 9:00 --every 5m`, /cannot be used with/],
    [`${routine} --daily 9:00 --timezone Mars/Olympus`, /Mars\/Olympus/],
    [`${routine} --daily 9:00 --env TOKEN=${secret}`, /ref:secret/],
    [`${routine} --daily 9:00 --id TIDY`, /already a routine called tidy/],
    ["budget set org -5", /above zero/],
    ["budget set dev 0.0000001", /at least/],
    ["budget raise nobody 5", /not org, an employee/],
    ["budget raise org lots", /above zero/],
    ["budget set org 5 --window fortnight", /rolling30/],
    ["submit Anything --dod tsts", /"tests"/],
    ["role add missing.md", /no such file/],
    ["import missing", /org\.md/],
  ];
  for (const [line, cause] of cases) {
    const { code, stderr } = await project.cli(...line.split(" "));
    expect([line, code, stderr]).toEqual([line, 2, expect.stringMatching(cause)]);
    expect(stderr).not.toContain(secret);
  }
  await say("export", project.outside("after"));
  expect(filesIn(project.outside("after"))).toEqual(filesIn(project.outside("before")));
});
