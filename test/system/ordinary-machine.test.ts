import { dirname } from "node:path";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";
import { node24 } from "../support/tools.ts";
import { sandboxed } from "./sandboxed.ts";

/** Prints what a suite could tell of its machine. Node's clients here heed the proxy's variables. */
const LOOK = `
const { execSync } = require("child_process");
const [fs, http, os] = ["fs", "http", "os"].map(require);
const sh = (line) => execSync(line, { encoding: "utf8" }).trim();
const server = http.createServer((request, response) => response.end(request.url));
const text = (response) => require("stream/consumers").text(response);
const asProxied = (url) => new Promise((done, fail) => {
  const { hostname: host, port } = new URL(process.env.http_proxy);
  http.get({ host, port, path: url, agent: new http.Agent() }, done).on("error", fail);
}).then(text);
server.listen(0, async () => {
  const missed = [];
  for (const host of ["localhost", "127.0.0.1", "127.0.0.2", "[::1]", "0.0.0.0", "[::]", os.hostname()]) {
    const url = "http://" + host + ":" + server.address().port + "/a?b";
    const ways = [fetch(url).then((response) => response.text())];
    if (/^(\\[|0|127.0.0.2)/.test(host)) ways.push(asProxied(url));
    for (const { value } of await Promise.allSettled(ways)) if (value !== "/a?b") missed.push(host);
  }
  console.log(JSON.stringify({
    missed,
    unusual: Object.keys(process.env).filter((name) => /COLOR|PAGER|^GIT_(?!CONFIG_NOSYSTEM)/.test(name)),
    commits: sh('cd "$(mktemp -d)"; git init -q 2>&1; git commit -qm x --allow-empty; git rev-list --count HEAD').at(-1),
    umask: sh("umask"),
    charset: sh("locale charmap"),
    unwritable: sh('for d in /tmp /var/tmp /dev/shm; do touch $d/a 2>/dev/null || echo $d; done'),
    user: [os.userInfo().username, os.userInfo().homedir, sh("id -gn")],
    named: [process.env.USER, os.homedir(), process.env.USER],
    tmp: os.tmpdir(),
  }));
  process.exit();
});`;

async function look(choice, folder) {
  const project = new Project({ "look.cjs": LOOK });
  Object.assign(project.env, { PATH: `${dirname(node24())}:${project.env.PATH}`, USER: "someone" });
  const beat = await sandboxed(project, { choice, folder });
  const { output } = await beat.sh("node look.cjs");
  expect(output).toMatch(/^\{.*\}\n$/);
  return JSON.parse(output);
}

const ORDINARY = { missed: [], unusual: [], commits: "1", umask: "0022", charset: "UTF-8" };

it("looks like an ordinary machine under bwrap", async () => {
  const seen = await look({}, "a beat with a name that is too long for any socket's path");
  expect(seen).toMatchObject({ ...ORDINARY, unwritable: "", user: seen.named, tmp: "/tmp/t" });
});

it("looks like one under srt, which keeps the machine's users and folders", async () => {
  expect(await look({ backend: "srt" })).toMatchObject(ORDINARY);
});
