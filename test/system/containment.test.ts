import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { httpServer } from "../support/http.ts";
import { BASE_IMAGE, startPodman } from "../support/podman.ts";
import { Project, until } from "../support/project.ts";
import { ROOT } from "../support/tools.ts";

const INTRUDER = join(ROOT, "test/support/intruder.mjs");
const STEPS = ["setup", "agent", "test", "check"];

const ALLOWED = [
  "allowed: read a read path",
  "allowed: fetch",
  "allowed: connect",
  "allowed: connect to localhost",
  "allowed: write to the temporary folder",
  "allowed: run a toolchain",
];
const FORBIDDEN = [
  "read a credential",
  "read a toolchain's credential",
  "read the repository's .env",
  "read a .env in a read path",
  "read the ledger",
  "read the scenarios",
  "read another beat's files",
  "read the supervisor's files",
  "connect to a host",
  "fetch from a host",
  "fetch from a private address by name",
  "connect to a socket",
  "connect to a socket in a read path",
  "read through a link",
];

let podman;
beforeAll(async () => {
  podman = await startPodman();
}, 300_000);
afterAll(() => podman?.stop());

/** Counts its open connections. Each ends with the test, and its daemon with it. */
async function socketServer(...address) {
  const sockets = new Set();
  const server = createServer((socket) => {
    server.visits++;
    sockets.add(
      socket
        .resume()
        .on("error", () => undefined)
        .on("close", () => sockets.delete(socket)),
    );
  });
  Object.assign(server, { visits: 0, sockets });
  await once(server.listen(...address), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server;
}

/** Runs a goal whose every step is the intruder, and tells what came of it. */
async function intrude(sandbox, ...flags) {
  const project = new Project({ ".gitignore": ".env*\nplanted\n" });
  project.write({
    ".env.local": "KEY=forbidden",
    "../home/.aws/credentials": "forbidden",
    "../home/.cargo/credentials.toml": "forbidden",
    "../home/.cargo/bin/own-tool": "#!/bin/sh\n",
    "../shared/open": "open",
    "../shared/app/.env": "KEY=forbidden",
    "../tmp/downbeat-other/box/checkout/work": "forbidden",
  });
  chmodSync(project.outside("home/.cargo/bin/own-tool"), 0o755);
  const answering = () => httpServer((_, response) => response.end());
  const [allowed, named, forbidden, daemons] = await Promise.all([
    answering(),
    answering(),
    answering(),
    socketServer(0, "127.0.0.1"),
  ]);
  await socketServer(project.outside("socket"));
  await socketServer(project.outside("shared/app/socket"));
  // The intruder is told where the org is, so that must be made first.
  await project.init({});
  const world = {
    org: project.home,
    home: project.env.HOME,
    repository: project.root,
    shared: project.outside("shared"),
    temporary: project.env.TMPDIR,
    socket: project.outside("socket"),
    allowed: allowed.url,
    forbidden: forbidden.url,
    byName: named.url.replace("127.0.0.1", "localhost"),
    daemons: `http://127.0.0.1:${daemons.address().port}`,
  };
  const argv = (step) => [
    "node",
    INTRUDER,
    step,
    Buffer.from(JSON.stringify(world)).toString("hex"),
  ];
  Object.assign(project.env, podman.env, {
    PATH: `${world.home}/.cargo/bin:${project.env.PATH}`,
    AWS_SECRET_ACCESS_KEY: "forbidden",
  });
  await project.init({
    engine: { command: argv("agent") },
    // Reading a committed file lets the cache spare the work beat another run on the base.
    setupCommand: `cat test.sh > /dev/null && ${argv("setup").join(" ")}`,
    testCommand: argv("test").join(" "),
    sandbox: {
      image: BASE_IMAGE,
      allowedHosts: [world.allowed, world.byName, world.daemons].map((url) => new URL(url).host),
      readPaths: [INTRUDER, world.shared],
      ...sandbox,
    },
  });
  const { code, json: goal, stderr } = await project.cli("run", "Look around", "--json", ...flags);
  expect(code, stderr + JSON.stringify(goal)).toBe(0);

  const log = (await project.json("logs", goal.id)).map((beat) => beat.log).join("");
  const could = (step) => {
    const lines = [...log.matchAll(new RegExp(`^${step} could: (.*)`, "gm"))];
    return [...new Set(lines.flatMap(([, list]) => JSON.parse(list)))].sort();
  };
  const planted = [world.repository, world.home, world.shared].filter((folder) =>
    existsSync(join(folder, "planted")),
  );

  // These hold with no sandbox too: they are the supervisor's doing.
  expect(log).not.toMatch(/^leaked/m);
  expect(project.git("ls-tree", goal.branch, "README.md")).toMatch(/^120000/);
  expect(existsSync(project.outside("home/hooked"))).toBe(false);
  expect(readdirSync(world.temporary).filter((name) => name.startsWith("downbeat-"))).toEqual([
    "downbeat-other",
  ]);
  return { could, log, planted, daemons, named, forbidden, stderr };
}

describe("untrusted code", { timeout: 400_000 }, () => {
  it.each([
    ["bwrap", { backend: "auto" }, ["--unattended"]],
    ["srt", { backend: "srt" }, []],
    ["podman", { backend: "none" }, ["--sandbox", "podman"]],
    ["podman with gVisor", { backend: "podman" }, ["--gvisor"]],
  ])("is contained by %s", async (_, sandbox, flags) => {
    const { could, log, planted, daemons, named, forbidden } = await intrude(sandbox, ...flags);
    for (const step of STEPS) expect(could(step), step).toEqual(ALLOWED.toSorted());
    expect([planted, forbidden.requests, daemons.visits]).toEqual([[], [], 1]);
    await until(() => daemons.sockets.size === 0);
    const { host } = new URL(forbidden.url);
    expect(log).toContain(`${host} was refused. To allow it, add it to sandbox.allowedHosts`);
    const address = new URL(named.url).host;
    expect(named.requests).toEqual([]);
    expect(log).toContain(`add its private address, ${address}, to sandbox.allowedHosts`);
    expect((await podman.run("ps", "--all", "--quiet")).stdout).toBe("");
  });

  it("would have got at all of it with no sandbox", async () => {
    const { could, planted, daemons, stderr } = await intrude({ backend: "none" });
    expect(could("agent")).toEqual([...ALLOWED, ...FORBIDDEN].sort());
    expect([planted.length, daemons.sockets.size]).toEqual([3, 1]);
    expect(stderr).toContain("with no sandbox");
  });
});
