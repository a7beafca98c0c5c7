import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { RunnerRecords } from "../../cli/local/runner-records.ts";
import { Project, until } from "../support/project.ts";

const MEGABYTES = Number(process.env.DOWNBEAT_FLOOD_MB ?? 250);
const ONE_TASK = ["--assignee", "dev", "--json"];

it("takes 1 MB of goal on standard input to the agent, and cuts a diff of 2 MB only for show", async () => {
  const project = new Project();
  await project.init(project.scripted({ work: { goal: "seq 300000 > numbers" } }));
  const input = "Números, por favor\n".repeat(50_000);
  const { json: goal } = await project.run(["run", "-", ...ONE_TASK], { input });
  expect(goal.status).toBe("done");
  const isWhole = ({ goal, prompt }) => goal.intent === input && prompt.includes(input.trim());
  expect(project.briefs().map(isWhole)).toEqual([true, true]);

  const { stdout } = await project.cli("diff", goal.id);
  expect(stdout.slice(999_900)).toMatch(
    /\n\[The rest of this file is left out.\]\n\n\[\d+ more bytes are left out\. See `git diff /,
  );
  expect(project.git("cat-file", "-s", `${goal.ref}:numbers`)).toBe("1988895");

  const refused = await project.run(["submit", "-"], { input: input.repeat(20) });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("limit of 1 MB") });
});

/** The most memory that any of the org's runners has had, until `command` ends. */
async function peakMegabytes(project, command) {
  const records = new RunnerRecords(join(project.home, "runners"));
  let peak = 0;
  const look = () => {
    for (const beat of records.beats())
      peak = Math.max(peak, highWater(records.read(beat)?.runner?.pid));
    return command.child.exitCode !== null;
  };
  await until(look, { timeout: 900_000 });
  return Math.round(peak / 1e6);
}

function highWater(pid) {
  try {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  } catch {
    // It has yet to start, or has just ended.
    return 0;
  }
}

const FLOODS = {
  "in lines": "yes 'PASS test/some/file.test.ts > does what it should (12 ms)'",
  "with no newline": "tr '\\0' x < /dev/zero",
  // The redactor holds back what may start a secret, which could go on after any number of lines.
  "as blank lines after the start of a secret": "{ printf canar; yes ''; }",
};

/** This one shows a runner that keeps what is printed, and one that waits for a line's end. */
const SHAPES = process.env.DOWNBEAT_FLOOD_MB ? Object.keys(FLOODS) : ["with no newline"];

it.each(SHAPES)(
  `stays small while an agent prints ${MEGABYTES} MB %s, and refuses as large a result`,
  { timeout: 900_000 },
  async (shape) => {
    const project = new Project();
    project.env.KEY = "canary-4471-dummy";
    const script = `echo first; ${FLOODS[shape]} | head -c ${MEGABYTES}000000; echo last.
      truncate --size=${MEGABYTES}MB "$DOWNBEAT_RESULT"`;
    const settings = { engine: { command: ["sh", "-c", script] }, limits: { attempts: 1 } };
    const sandbox = { backend: process.env.DOWNBEAT_FLOOD_SANDBOX ?? "none" };
    await project.init({ ...settings, sandbox, testCommand: "true", env: { KEY: "ref:env/KEY" } });
    const run = project.start(["run", "Print", ...ONE_TASK]);
    const peak = await peakMegabytes(project, run);
    if (process.env.DOWNBEAT_FLOOD_MB) console.log(`${shape}: a peak of ${peak} MB`);
    expect(peak).toBeGreaterThan(20);
    expect(peak).toBeLessThan(300);

    const { id, reason } = (await run.ended).json;
    expect(reason).toContain("over the limit of 2 MB");
    const { log } = (await project.json("logs", id)).find(({ kind }) => kind === "work");
    expect(log.length).toBeLessThan(2_201_000);
    expect([log.slice(0, 500), log.slice(-500)]).toEqual([
      expect.stringContaining("first"),
      expect.stringContaining("last."),
    ]);
  },
);
