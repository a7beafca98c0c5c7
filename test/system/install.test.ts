import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { resourcesOf } from "../support/aws/synth.ts";
import { installFromTarball, lend } from "../support/installs.ts";
import { Project } from "../support/project.ts";
import { ROOT } from "../support/tools.ts";

/** One result serves as the engineer's and as the judge's. */
const RESULT = JSON.stringify({ summary: "Make it", pass: true, score: 1, issues: [] });
const SETTINGS = {
  engine: { command: ["sh", "-c", `echo made > out; echo '${RESULT}' > "$DOWNBEAT_RESULT"`] },
  testCommand: "sh test.sh",
  sandbox: { backend: "none", allowedHosts: [] },
};

const LIBRARY_PROGRAM = `
import { Org, Schedule, type Task } from "downbeat-org";

const org = await Org.open({ home: ".downbeat" });
await org.hire({ name: "api-dev", role: "engineer", reportsTo: "lead" });
await org.routines.add({ employee: "api-dev", intent: "Tidy", schedule: Schedule.monthly(1, "09:00") });
const goal: Task = await org.submit("Make a file", { assignee: "api-dev" });
await org.drain();
console.log((await org.inspect.task(goal.id)).status);
await org.close();

// @ts-expect-error
export const submit = () => org.submit(42);
// @ts-expect-error It is inferred from a schema, and would be any without the schemas' library.
export const status: Task["status"] = "finished";
`;

const CDK_APP = `
import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { Downbeat, type DownbeatProps } from "downbeat-org/cdk";

const app = new App();
const stack = new Stack(app, "Team");
const props: DownbeatProps = { network: "open" };
new CfnOutput(stack, "ApiUrl", { value: new Downbeat(stack, "Org", props).apiUrl });
app.synth();

// @ts-expect-error
export const wrong: DownbeatProps = { network: "ajar" };
`;

function run(program, args, { cwd, env }) {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env }, (error, stdout, stderr) => {
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr });
    });
  });
}

/** Leaves the JavaScript beside the source. */
function compile(project, name, source, ...more) {
  lend(project, "@types/node");
  writeFileSync(join(project, `${name}.ts`), source);
  const flags = ["--strict", "--module", "nodenext", "--types", "node", "--pretty", "false"];
  const options = { cwd: project, env: { PATH: process.env.PATH } };
  return run(join(ROOT, "node_modules/.bin/tsc"), [...flags, ...more, `${name}.ts`], options);
}

function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

const folder = mkdtempSync(join(tmpdir(), "dbt-install-"));
let installed;

// An install from git is a clean install, `prepare` and a pack. CI begins with the first of these.
beforeAll(async () => {
  installed = await installFromTarball(folder);
}, 600_000);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe("installed from a tarball,", () => {
  const cli = async (repo, ...args) => {
    const result = await run(installed.bin, [...args, "--json"], { cwd: repo.root, env: repo.env });
    expect(result.code, result.output).toBe(0);
    return JSON.parse(result.stdout);
  };

  it("it brings neither CDK nor an agent CLI", () => {
    const packages = [installed.root, installed.project]
      .flatMap(filesIn)
      .flatMap(
        (path) => path.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+(?=\/package\.json$)/) ?? [],
      );
    expect(packages).toEqual(expect.arrayContaining(["libsql", "@anthropic-ai/sandbox-runtime"]));
    expect(packages.filter((name) => /cdk|constructs|claude|codex/.test(name))).toEqual([]);
  });

  it("it has the whole build, the bench's suite and the plugin", () => {
    // A chunk is named by a hash, which depends on where it was built.
    const namesIn = (root, part) =>
      filesIn(join(root, part)).map((path) => path.replace(/-\w{8}\./, "."));
    for (const part of ["dist", "bench-suite", "cli/plugin", ".claude-plugin"])
      expect(namesIn(installed.root, part).sort()).toEqual(namesIn(ROOT, part).sort());
  });

  it.each([
    ["cli", "commander"],
    ["library", "hono"],
    ["runner-image", "web-tree-sitter"],
    ["functions/webhook", "@aws-sdk/client-dynamodb"],
  ])("dist/%s has the licence of %s, which it bundles", (bundle, name) => {
    const read = (...path) => readFileSync(join(...path), "utf8");
    const notices = read(installed.root, "dist", bundle, "THIRD-PARTY-NOTICES.txt");
    const section = notices.split(/^={80}$/m).find((one) => one.includes(`\n${name} `));
    const words = (text) => text.replace(/\W+/g, " ").trim();
    // Terms that another package shares are given once, and its section refers to them.
    for (const paragraph of read(ROOT, "node_modules", name, "LICENSE").split(/\n\s*\n/))
      expect(words(/^\s*Copyright/.test(paragraph) ? section : notices)).toContain(
        words(paragraph),
      );
  });

  it("the bin runs the demo", async () => {
    expect(await cli(new Project(), "demo", "--step-ms=0")).toMatchObject({ status: "done" });
  });

  it("the bin runs a goal, and finds the bench's suite", async () => {
    const repo = new Project();
    writeFileSync(repo.outside("config.json"), JSON.stringify(SETTINGS));
    await cli(repo, "init", "--config", repo.outside("config.json"));
    const goal = await cli(repo, "run", "Make a file", "--assignee=dev");
    expect(repo.git("show", `refs/heads/${goal.branch}:out`)).toBe("made");
    expect((await cli(repo, "bench", "--dry-run", "--goals=1")).cases).toHaveLength(1);
  });

  it("a program on the library compiles, and runs a goal", async () => {
    const { project } = installed;
    expect(await compile(project, "library", LIBRARY_PROGRAM)).toMatchObject({
      code: 0,
      output: "",
    });
    const repo = await new Project().init(SETTINGS);
    const options = { cwd: repo.root, env: repo.env };
    const { stdout, output } = await run(process.execPath, [join(project, "library.js")], options);
    expect(stdout, output).toBe("done\n");
  });

  it("a CDK app on the construct compiles, and synthesizes", async () => {
    const { project } = installed;
    for (const name of ["aws-cdk-lib", "constructs"]) lend(project, name);
    // CDK's checks of its own types and of the template are slow, and synth.test.ts runs the latter.
    expect(await compile(project, "app", CDK_APP, "--skipLibCheck")).toMatchObject({
      code: 0,
      output: "",
    });
    const out = join(project, "cdk.out");
    const env = { ...new Project().env, CDK_OUTDIR: out, CDK_VALIDATION: "false" };
    const { code, output } = await run(process.execPath, ["app.js"], { cwd: project, env });
    expect(code, output).toBe(0);

    const read = (name) => JSON.parse(readFileSync(join(out, name), "utf8"));
    expect(resourcesOf(read("Team.template.json"), "Lambda::Function")).toHaveLength(7);
    const { files, dockerImages } = read("Team.assets.json");
    const holds = (name) => (asset) =>
      existsSync(join(out, asset.source.path ?? asset.source.directory, name));
    expect(Object.values(files).filter(holds("index.js"))).toHaveLength(7);
    expect(Object.values(dockerImages).filter(holds("Dockerfile"))).toHaveLength(1);
  });
});

it("the lockfile names no registry, so that a git install uses the one that npm is set to", () => {
  expect(readFileSync(join(ROOT, "package-lock.json"), "utf8")).not.toContain('"resolved"');
});
