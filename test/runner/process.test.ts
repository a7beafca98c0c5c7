import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { BeatLog } from "../../runner-image/log.ts";
import { BoundedText } from "../../runner-image/process/bounded-text.ts";
import { tryExec } from "../../runner-image/process/exec.ts";
import { runProcess } from "../../runner-image/process/run.ts";
import { findProcess } from "../../runner-image/process/table.ts";
import { endTreeGracefully } from "../../runner-image/process/tree.ts";
import { Project, until } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";

function shell(command, more = {}) {
  const cwd = tempDir();
  const order = {
    cwd,
    directory: cwd,
    env: { PATH: process.env.PATH },
    timeoutSeconds: 30,
    outputLimit: 1000,
  };
  return runProcess({ argv: ["sh", "-c", command], ...order, ...more });
}

/** Starts a process in a session of its own, prints its id, and then does `after`. */
const detach = (after) =>
  `"${process.execPath}" -e 'const c = require("child_process").spawn("sleep", ["60"], { detached: true, stdio: "ignore" }); console.log(String(c.pid)); ${after}'`;

async function expectGone(output) {
  const pid = Number(output);
  expect(pid).toBeGreaterThan(1);
  await expect.poll(() => findProcess(pid), { timeout: 5000 }).toBeUndefined();
}

describe("nothing outlives a command", () => {
  it("that ends and leaves a child behind", async () => {
    const result = await shell("sleep 60 & echo $!; exit 3");
    expect(result).toMatchObject({ exitCode: 3, timedOut: false });
    await expectGone(result.output);
  });

  it("that hangs, ignores SIGTERM, and has a child in another session", async () => {
    const result = await shell(`trap '' TERM; ${detach("")}`, {
      timeoutSeconds: 3,
      directory: undefined,
    });
    expect(result).toMatchObject({ exitCode: null, timedOut: true });
    await expectGone(result.output);
  });

  it.runIf(process.platform === "linux")("that leaves a daemon behind", async () => {
    await expectGone((await shell(detach("c.unref()"))).output);
  });

  it("that is aborted", async () => {
    const stop = new AbortController();
    let output = "";
    const onOutput = (text) => {
      output += text;
    };
    const run = shell("sleep 60 & echo $!; wait", { signal: stop.signal, onOutput });
    await until(() => output);
    stop.abort(new Error("stop"));
    await expect(run).rejects.toThrow("stop");
    await expectGone(output);
  });
});

it("names a program that cannot be started", async () => {
  await expect(shell("", { argv: ["no-such-program"] })).rejects.toThrow(
    'Cannot start "no-such-program"',
  );
});

it("lets a command open its output by name", async () => {
  const { output } = await shell("echo a > /dev/stderr; echo b > /dev/stdout; echo c");
  expect(output).toBe("a\nb\nc\n");
});

it.runIf(process.platform === "linux")("says so when it cannot make a pipe", async () => {
  vi.stubEnv("TMPDIR", "/dev/null");
  const run = runProcess({ argv: ["true"], cwd: "/", env: {}, timeoutSeconds: 30, outputLimit: 1 });
  vi.unstubAllEnvs();
  await expect(run).rejects.toThrow("Cannot make a pipe in /dev/null");
});

it("gives up on a trusted program in time, although its child holds the output open", async () => {
  const script = "sleep 30 & echo $!; wait";
  const started = performance.now();
  const { signalCode, stdout } = await tryExec("sh", ["-c", script], { timeoutMs: 2000 });
  process.kill(Number.parseInt(stdout, 10));
  expect([signalCode, performance.now() - started < 20_000]).toEqual(["SIGTERM", true]);
});

it("keeps both ends of a flood of output", async () => {
  const { output } = await shell("echo first; yes | head -c 20000000; echo last");
  expect(output).toMatch(/^first\n.*characters left out.*last\n$/s);
  expect(output.length).toBeLessThan(1100);
});

it("bounds a text in the same way however it arrives", () => {
  const property = fc.property(
    fc.array(fc.string()),
    fc.integer({ min: 1, max: 40 }),
    (pieces, limit) => {
      const [piecewise, whole] = [new BoundedText(limit), new BoundedText(limit)];
      for (const piece of pieces) piecewise.add(piece);
      const text = pieces.join("");
      whole.add(text);
      expect(piecewise.toString()).toBe(text.length <= limit ? text : whole.toString());
    },
  );
  fc.assert(property, { seed: 3 });
});

it("bounds a beat's log, and keeps its end", async () => {
  const chunks = [];
  const log = new BeatLog(async (chunk, text) => {
    chunks[chunk] = text;
  }, String);
  log.note("start");
  for (let count = 0; count < 1000; count++) log.write("x".repeat(50_000));
  log.note("the end");
  await log.close();
  const text = chunks.join("");
  expect(text.length).toBeLessThan(2_300_000);
  expect([text.slice(0, 17), text.slice(-19), text.includes("left out")]).toEqual([
    "[downbeat] start\n",
    "[downbeat] the end\n",
    true,
  ]);
});

it.each([
  ["finish", "sleep 0.3", "refs/downbeat/work"],
  ["clear up after", "sleep 0.3; sleep 60", ""],
])("lets a local repository %s a push whose runner was killed", async (_, wait, refs) => {
  const [project, directory] = [new Project(), tempDir()];
  project.git("clone", "--quiet", ".", directory);
  project.hook("pre-receive", `touch "${project.outside("receiving")}"; ${wait}`);
  const commit = "git -c user.name=T -c user.email=t@example.invalid commit --allow-empty -m More";
  const options = { cwd: directory, env: project.env, stdio: "ignore" };
  execSync(`${commit}; git push origin HEAD:refs/downbeat/work &`, options);
  await project.reached("receiving");
  await endTreeGracefully({ directory });

  const objects = readdirSync(join(project.root, ".git/objects"));
  expect(objects.filter((name) => name.includes("incoming"))).toEqual([]);
  expect(project.git("for-each-ref", "--format=%(refname)", "refs/downbeat/work")).toBe(refs);
});
