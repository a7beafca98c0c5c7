import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { Confinement } from "../../runner-image/sandbox/confinement.ts";
import { prepareFolders } from "../../runner-image/sandbox/folders.ts";
import { layOut } from "../../runner-image/sandbox/volume.ts";
import { PROGRAMS } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";
import { ROOT } from "../support/tools.ts";

/** Gives a function that runs one step after another in a sandbox. */
function sandbox(choice = {}) {
  const [PATH, HOME] = [process.env.PATH, tempDir()];
  const directory = `${tempDir()}/beat`;
  const spec = prepareFolders({
    choice: SandboxChoice.parse({ backend: "bwrap", ...choice }),
    directory,
    programs: PROGRAMS,
    readable: [],
    env: { PATH, HOME },
  });
  const confinement = new Confinement(spec);
  const { checkout: cwd, tmp: TMPDIR, home } = layOut(directory);
  return (command, { timeoutSeconds = 100, env = {}, ...step } = {}) =>
    confinement.run(
      {
        argv: ["sh", "-c", command],
        cwd,
        env: { PATH, TMPDIR, HOME: home, ...env },
        services: [],
        isAgent: false,
        tunnels: [],
        ...step,
      },
      { timeoutSeconds, outputLimit: 1000 },
    );
}

it("starts only an agent beside a broken service, whatever the variables say", async () => {
  const services = [{ name: "db", command: "exit 3", ready: "false", env: {}, timeoutSeconds: 30 }];
  const run = sandbox();
  expect((await run("true", { services, isAgent: true })).exitCode).toBe(0);
  expect((await run("true", { services, env: { DOWNBEAT_BRIEF: "x" } })).exitCode).toBe(1);
});

describe("a tunnel", () => {
  /** It takes about 3,000 broken connections to fill the memory of a session that lets them queue. */
  const CONNECTIONS = 5000;

  /** Runs a script in the sandbox, where `open()` connects to `serve`. */
  async function throughTunnel(serve, script) {
    const server = createServer({ allowHalfOpen: true }, (socket) =>
      serve(socket.on("error", () => undefined)),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const tunnel = { host: "127.0.0.1", port: server.address().port };
    const open = `const open = () => net.connect({ ...${JSON.stringify(tunnel)}, allowHalfOpen: true }).on("error", () => {});`;
    const step = { argv: [process.execPath, "-e", open + script], tunnels: [tunnel] };
    return await sandbox()("", step);
  }

  /** The script stays until the server has seen every connection close. */
  async function connectOften(serve, client) {
    let closed = 0;
    const serveOrCount = (socket) =>
      socket.once("data", (data) => {
        if (String(data) === "count") return socket.end(String(closed));
        serve(socket.on("close", () => closed++));
      });
    const script = `
      const one = () => new Promise((done) => (${client})(open().on("close", done)));
      const count = () => new Promise((done) => open().end("count").on("data", done));
      let left = ${CONNECTIONS};
      Promise.all(Array.from({ length: 20 }, async () => { while (left-- > 0) await one(); }))
        .then(async () => { while (Number(await count()) < ${CONNECTIONS}); console.log("done"); });`;
    return await throughTunnel(serveOrCount, script);
  }

  const pour = (socket) => {
    const more = (error) =>
      error || socket.write(Buffer.alloc(16_384), (end) => setImmediate(more, end));
    more();
  };

  /** More than a stream's window at once, and then a trickle, by which it learns of a close. */
  const download = (socket) => {
    const more = (error) => error || socket.write("x", (end) => setTimeout(more, 10, end));
    socket.write(Buffer.alloc(131_072), more);
  };

  it.each([
    ["aborted downloads", download, '(s) => s.once("data", () => s.destroy()).write("get")'],
    [
      "downloads aborted after a half-close",
      download,
      '(s) => s.once("data", () => s.destroy()).end("get")',
    ],
    ["uploads that the server resets", (socket) => socket.resetAndDestroy(), String(pour)],
  ])("outlasts thousands of %s, and closes their other ends", async (_, serve, client) => {
    expect(await connectOften(serve, client)).toMatchObject({ exitCode: 0, output: "done\n" });
  });

  // Node reads nothing from a session while it writes to it, so a wider HTTP/2 window deadlocks.
  it("carries large bodies both ways at once", async () => {
    const script = `
      let bytes = 0;
      for (let n = 0; n < 60; n++) open().end(Buffer.alloc(1e6)).on("data", (data) => (bytes += data.length));
      process.on("exit", () => console.log(bytes));`;
    const result = await throughTunnel((socket) => socket.resume().end(Buffer.alloc(1e6)), script);
    expect(result).toMatchObject({ exitCode: 0, output: "60000000\n" });
  });

  it("serves new connections beside a broken one that nobody reads", async () => {
    let isBroken = false;
    const serve = (socket) =>
      socket.once("data", (data) => {
        if (String(data) === "broken?") return socket.end(String(isBroken));
        pour(socket);
        setTimeout(() => socket.resetAndDestroy().on("close", () => (isBroken = true)), 500);
      });
    const script = `
      (${pour})(open().pause());
      const ask = () => new Promise((done) => open().end("broken?").on("data", done));
      (async () => {
        for (let since = 0; since < 100; ) if (String(await ask()) === "true") since++;
        process.exit(0);
      })();`;
    expect(await throughTunnel(serve, script)).toMatchObject({ exitCode: 0, timedOut: false });
  });
});

describe("a step with no exit code", () => {
  it("is the machinery's fault if the shim died", async () => {
    await expect(sandbox()("kill -KILL $PPID")).rejects.toThrow("ended before its command did");
  });

  it.each([
    ["was killed", "kill -KILL $$", 100, false],
    ["signalled the shim too", "kill $PPID $$", 100, false],
    ["timed out", "sleep 60", 5, true],
  ])("is its own failure if it %s", async (_, command, timeoutSeconds, timedOut) => {
    const result = await sandbox()(command, { timeoutSeconds });
    expect(result).toMatchObject({ exitCode: null, timedOut });
  });
});

describe.each(["bwrap", "srt"])("a step's output in %s", (backend) => {
  const srt = join(ROOT, "node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js");

  it("can be opened by name", async () => {
    const result = await sandbox({ backend, srt })("echo a > /dev/stderr; echo b > /dev/stdout");
    expect(result).toMatchObject({ exitCode: 0, output: "a\nb\n" });
  });

  it("arrives whole, though a daemon holds it open", async () => {
    const { exitCode, output } = await sandbox({ backend, srt })("sleep 600 & seq 1000000");
    const [, leftOut] = /(\d+) characters left out/.exec(output);
    expect([exitCode, output.slice(-8), Number(leftOut)]).toEqual([
      0,
      "1000000\n",
      6_888_896 - 1000,
    ]);
  });
});

it("starts a step after a hidden socket has gone", async () => {
  const shared = tempDir();
  const server = createServer().listen(`${shared}/socket`);
  await once(server, "listening");
  const run = sandbox({ readPaths: [shared] });
  const whileThere = await run(`[ ! -S ${shared}/socket ]`).finally(() => server.close());
  expect([whileThere.exitCode, (await run("true")).exitCode]).toEqual([0, 0]);
});

it("shows a hidden file as an empty one", async () => {
  const shared = tempDir();
  writeFileSync(`${shared}/pip.conf`, "token");
  const result = await sandbox({ readPaths: [shared] })(`cat ${shared}/pip.conf`);
  expect(result).toMatchObject({ exitCode: 0, output: "" });
});
