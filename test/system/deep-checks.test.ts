import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { withPlayedAuthor } from "../support/played-author.ts";
import { Project } from "../support/project.ts";
import { planned } from "../support/test-org.ts";
import { node24 } from "../support/tools.ts";

const briefsOf = (project, kind) => project.briefs().filter((brief) => brief.kind === kind);

/** All that an agent can read in its checkout and in its own folders. */
const lookAround = (name) =>
  `{ git cat-file --batch-all-objects --batch; grep -rah '' .. --exclude-dir=.git; env; } >> "$SCRATCH/${name}"`;

it("keeps an oracle and a worker apart, and holds the work to its tests and probes", async () => {
  const project = new Project({ "greet.sh": "echo Hello\n" });
  const check = '[ "$(sh double.sh 4117)" = 8234 ]';
  const scripted = project.scripted({
    work: {
      goal: [
        "echo 'echo 4 # WORKERS-OWN' > double.sh",
        "echo 'echo $((2 * $1))' > double.sh; echo 'echo Oi' > greet.sh",
        `echo 'echo Hello' > greet.sh; ${lookAround("worker")}`,
      ],
    },
    oracle: {
      goal: {
        shell: lookAround("oracle"),
        tests: [{ criterion: "It doubles", check }],
        probes: [
          { behaviour: "The greeting", command: "sh greet.sh" },
          { behaviour: "The time", command: "date +%N" },
        ],
      },
    },
    issues: [`It fails ${check}`],
  });
  await project.init({ ...scripted, verification: { oracles: true } });
  await project.pauseLibrarian();
  const goal = await project.json("run", "Add double.sh", "--assignee=dev");

  expect([goal.status, goal.attempts]).toEqual(["done", 3]);
  expect(goal.notes).toEqual([
    expect.stringContaining("hidden checks (o1)"),
    expect.stringContaining("hidden checks (p1)"),
  ]);
  expect(goal.verdict.evidence.map(({ name }) => name)).toEqual(["test", "o1", "p1"]);

  const seenBy = (name) => readFileSync(project.outside(name), "latin1");
  expect(briefsOf(project, "oracle")).toHaveLength(1);
  expect(seenBy("oracle")).toMatch(/echo Hello.*Add double\.sh/s);
  expect(seenBy("oracle")).not.toMatch(/WORKERS-OWN|Do goal/);
  expect(seenBy("worker")).toContain("It fails");
  const told = JSON.stringify([briefsOf(project, "work"), goal]);
  expect(seenBy("worker") + told).not.toContain("double.sh 4117");
});

it("waits for a person to drop a probe that cannot run, and a test that is faulty", async () => {
  const project = new Project();
  const script = {
    work: { goal: "touch out" },
    oracle: {
      goal: {
        shell: 'touch "$SCRATCH/broken"',
        tests: [{ criterion: "The impossible", check: "false" }],
        probes: [{ behaviour: "The files", command: "ls" }],
      },
    },
    verdicts: { goal: { faultyScenario: { id: "o1", reason: "Nothing could pass it." } } },
  };
  const setupCommand = `test -e out || test ! -e '${project.outside("broken")}'`;
  const settings = { setupCommand, limits: { faults: 1 }, verification: { oracles: true } };
  const { start, resume } = await withPlayedAuthor(project, script, settings);
  const { id, hold } = await start();
  expect(hold.detail).toContain("the probes (p1) cannot run");

  await project.cli("retry", id, "--drop-scenario=p1");
  const goal = await resume(id);
  expect(goal.hold.next).toBe(`downbeat retry ${goal.id} --drop-scenario o1`);
  await project.cli(...goal.hold.next.split(" ").slice(1));
  expect(await resume(id)).toMatchObject({ status: "done", attempts: 1 });
});

const write = (path, text) => `mkdir -p test; cat > ${path} <<'END'\n${text}\nEND\n`;

// The mutants of each language are in `test/runner/mutants.test.ts`.
it("sends back tests that kill too few mutants", async () => {
  const project = new Project({ ".gitignore": "__pycache__\n" });
  const code = `${write("age.py", "def is_adult(age):\n    return age >= 18")}touch test/__init__.py\n`;
  const weak = "from age import is_adult\nassert is_adult(40)\nassert not is_adult(3)";
  const test = (text) => write("test/test_age.py", text);
  const script = { work: { goal: [code + test(weak), test(`${weak}\nassert is_adult(18)`)] } };
  const { start } = await withPlayedAuthor(project, script, {
    setupCommand: "",
    testCommand: "[ ! -d test ] || python3 -m test.test_age",
    verification: { mutation: { floor: 0.6 } },
  });
  const goal = await start();
  expect(goal.notes).toEqual([expect.stringMatching(/0 of 2 faults.*60%.*- age\.py:\d: `>=`/s)]);
  expect([goal.status, goal.verdict.mutation]).toEqual(["done", { mutants: 2, killed: 2 }]);
  expect(project.git("grep", "-c", "age >= 18", goal.branch)).toMatch(/age\.py:1$/);
});

it("counts a mutant that never ends as killed, and with no floor only reports", async () => {
  // The endless loop sleeps, or it would take a core until its time is up.
  const test = `global.nap = () => require("child_process").execSync("sleep 1");
require("../it.mts");
`;
  const project = new Project({ "test/it.test.js": test, "it.mts": "" });
  const code = "while (false) nap();\nexport const limit: number = 7;";
  const script = { work: { goal: write("it.mts", code) } };
  const settings = { testCommand: `${node24()} test/it.test.js`, verification: { mutation: true } };
  const { start } = await withPlayedAuthor(project, script, settings);
  const goal = await start();
  expect([goal.status, goal.attempts]).toEqual(["done", 1]);
  expect((await project.cli("show", goal.id)).stdout).toMatch(/mutants +1 of 2 killed/);
  expect(briefsOf(project, "judge")[0].prompt).toContain("- it.mts:2: `7` became `8`");
});

it("freezes a contract, and holds a sensitive change for a second person", async () => {
  const project = new Project();
  project.env.USER = "ada";
  const scripted = project.scripted({
    plan: { tasks: [planned("a", { criteria: ["It works"] })], ambiguities: ["Which door?"] },
    work: { a: "mkdir -p src/Auth && touch 'src/Auth/log in.js'" },
  });
  const settings = { verification: { contracts: true }, oversight: { riskTiers: true } };
  await project.init({ ...scripted, ...settings });
  const { id, hold } = await project.json("run", "Add it");
  expect(hold.detail).toContain("- Which door?");
  await project.cli("approve", id);

  const [task] = (await project.json("resume", id)).tasks;
  expect(task.hold.detail).toMatch(/src\/Auth\/log in\.js.*someone other than ada/);
  expect((await project.cli("approve", task.id)).stderr).toContain("someone else must approve");
  await project.run(["approve", task.id], { env: { USER: "bob" } });

  const goal = await project.json("resume", id);
  const { evidence } = await project.json("show", task.id);
  expect(goal.status).toBe("done");
  expect(evidence.approvals).toMatchObject([{ kind: "risk", decider: "bob" }]);
  const trailer = "--format=%(trailers:key=Downbeat-Contract,valueonly)";
  expect(project.git("log", "-1", trailer, evidence.commit)).toBe(evidence.contract);
});
