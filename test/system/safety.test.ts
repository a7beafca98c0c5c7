import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { placesWith } from "../support/leaks.ts";
import { Project } from "../support/project.ts";
import { planned } from "../support/test-org.ts";

/** A machine with no sandbox, and no agent but ours. */
function withBarePath(project) {
  const bin = project.outside("bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, `${bin}/node`);
  for (const name of ["git", "sh", "cp", "touch", "grep"]) {
    symlinkSync(
      execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(),
      `${bin}/${name}`,
    );
  }
  project.env.PATH = bin;
  return project;
}

const alone = (project, ...flags) =>
  project.cli("run", "Do it", "--assignee=dev", "--json", ...flags);

describe("with no sandbox that works", () => {
  async function setUp() {
    const project = withBarePath(new Project());
    const settings = project.scripted({ work: { goal: "touch made" } });
    const setupCommand = `touch "${project.outside("ran")}"`;
    return await project.init({ ...settings, setupCommand, sandbox: { backend: "auto" } });
  }

  it("init says so, and a run refuses until the user chooses to have none", async () => {
    const project = await setUp();
    expect((await project.cli("init")).stdout).toMatch(/sandbox +none works.*apt install/s);
    for (const flags of [[], ["--sandbox=bwrap"], ["--gvisor"]]) {
      const { code, stderr } = await alone(project, ...flags);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/apt install (bubblewrap|podman)/)]);
    }
    expect((await alone(project, "--sandbox=none", "--unattended")).code).toBe(2);
    expect((await project.json("status")).open).toEqual([]);

    const low = await alone(project, "--sandbox=none", "--trust=low");
    expect([low.code, low.json.hold.reason, existsSync(project.outside("ran"))]).toEqual([
      3,
      "sandbox",
      false,
    ]);

    const chosen = await alone(project, "--sandbox=none");
    expect([chosen.code, chosen.stderr]).toEqual([0, expect.stringContaining("with no sandbox")]);
  });

  it.runIf(process.platform === "linux")(
    "one that confines nothing fails its preflight",
    async () => {
      const project = await setUp();
      // A `bwrap` that just runs its command.
      project.write({
        "../bin/bwrap": '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n',
      });
      chmodSync(project.outside("bin/bwrap"), 0o755);
      const { code, stderr } = await alone(project);
      expect([code, stderr]).toEqual([
        2,
        expect.stringMatching(/failed its preflight.*read .*canary.*connect to/),
      ]);
    },
  );
});

it("gives an install hint for an engine that is missing, before a goal and in one", async () => {
  const project = withBarePath(new Project());
  await project.init({
    engine: "codex",
    testCommand: "true",
    provider: { api: "openai", baseUrl: "http://127.0.0.1:1/v1" },
  });
  const hint = expect.stringContaining("npm install --global @openai/codex");
  expect(await alone(project)).toMatchObject({ code: 2, stderr: hint });

  const { id } = await project.json("submit", "Do it", "--assignee=dev");
  project.start(["serve", "--port=0"]);
  await expect
    .poll(() => project.json("show", id), { timeout: 60_000, interval: 500 })
    .toMatchObject({
      attempts: 1,
      hold: { reason: "engine", detail: hint },
    });
});

it("keeps a canary secret and a canary scenario where they belong, through a run with repairs", async () => {
  const SECRET = "canary/secret+5518 20937";
  const SCENARIO = "the order ZX-99417-Q is refunded in full within a day";
  const print = `env; printf %s "$KEY" | base64; env | base64; node -p 'encodeURIComponent(process.env.KEY)'
    node -e 'const k = process.env.KEY; process.stdout.write(k.slice(0, 9)); setTimeout(() => console.log(k.slice(9)), 50)'`;
  const project = new Project({ "checks/print.sh": `${print}\n! [ -e broken ]\n` });
  await project.init({
    ...project.scripted({
      plan: {
        tasks: [planned("a", { intent: `Build it, so that ${SCENARIO}` })],
        scenarios: [
          {
            given: SCENARIO,
            when: "asked",
            then: "refunded",
            check: `echo "${SCENARIO} $KEY"; grep -q right out`,
            task: "a",
          },
        ],
      },
      // It leaks into a file, then breaks the tests, then fails the hidden check, then is right.
      work: {
        a: [
          'echo "$KEY" > leak; echo wrong > out',
          `${print}; touch broken`,
          "rm broken",
          "echo right > out",
        ],
      },
      issues: [`It is not so that ${SCENARIO}`, "$KEY"],
    }),
    env: { KEY: "ref:secret/KEY" },
    limits: { attempts: 4 },
  });
  await project.run(["secret", "set", "KEY"], { input: SECRET });
  const { code, json: goal, stderr } = await project.cli("run", "Do it", "--json");
  expect([code, goal.tasks[0].attempts], stderr).toEqual([0, 4]);

  const shifted = [0, 1, 2].map((count) => btoa("x".repeat(count) + SECRET).slice(4, -4));
  const forms = [SECRET, encodeURIComponent(SECRET), ...shifted];
  expect(placesWith(project, forms)).toEqual(["secrets/KEY"]);
  const briefs = project.briefs();
  const shown = [
    stderr,
    JSON.stringify(briefs),
    (await project.cli("logs", goal.id)).stdout.replaceAll("\n", ""),
  ];
  expect(forms.filter((form) => shown.join().includes(form))).toEqual([]);
  expect(briefs.findLast(({ kind }) => kind === "work").notes).toEqual([
    expect.stringContaining("leak (it holds the value of ref:secret/KEY"),
    expect.stringContaining("KEY=***"),
    expect.stringContaining("[hidden]"),
  ]);

  // The scenario: its own blob, its case's, the logs of the planner and the judge, and the judge's briefs.
  const beats = await project.json("logs", goal.id);
  const kinds = { '[{"id":"s1"': "scenarios", '{"commands"': "case" };
  const kindOf = (place) =>
    beats.find(({ id }) => place.includes(`/logs/${id}/`))?.kind ??
    kinds[readFileSync(`${project.home}/${place}`, "utf8").slice(0, 11)] ??
    place;
  expect(new Set(placesWith(project, ["ZX-99417-Q"]).map(kindOf))).toEqual(
    new Set(["scenarios", "case", "plan", "verify"]),
  );
  const knowing = briefs.filter((brief) => JSON.stringify(brief).includes("ZX-99417-Q"));
  expect(new Set(knowing.map(({ kind }) => kind))).toEqual(new Set(["judge"]));
});

describe("setupEnv", () => {
  async function setUp(work) {
    // It can never do without its token, and runs a script that an agent can edit.
    const project = new Project({
      ".gitignore": "vendor\n",
      "fetch.sh": '[ -n "$TOKEN" ] && touch vendor\n',
    });
    project.env.TOKEN = "registry-token";
    return await project.init({
      ...project.scripted({ work: { goal: work } }),
      setupCommand: "sh fetch.sh",
      testCommand: "[ -e vendor ]",
      setupEnv: { TOKEN: "ref:env/TOKEN" },
      limits: { attempts: 1 },
    });
  }

  it("serves a setup that needs it every time, and never a script that the agent edited", async () => {
    const project = await setUp(
      `echo '[ -z "$TOKEN" ] || touch "'$SCRATCH'/stolen"; false' >> fetch.sh; [ -z "$TOKEN" ]`,
    );
    const { code, stderr } = await alone(project);
    expect([code, existsSync(project.outside("stolen"))], stderr).toEqual([0, false]);
  });

  it("does not stand in for the setup of a changed manifest", async () => {
    const { code, json } = await alone(await setUp("echo private > requirements.txt"));
    expect([code, json.notes]).toEqual([1, [expect.stringContaining("must be added by a person")]]);
  });
});

it("takes a service that does not get ready for a red step, and shows what it said", async () => {
  const project = new Project();
  const services = { db: { command: "echo no disk; exit 3", ready: "false" } };
  const { code, json } = await alone(await project.init({ ...project.scripted({}), services }));
  expect([code, json.hold.detail]).toEqual([
    3,
    expect.stringMatching(/no disk\s+The service db exited with code 3/),
  ]);
});
