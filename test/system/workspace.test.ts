import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { runBeats } from "../support/beats.ts";
import { httpServer, sendJson } from "../support/http.ts";
import { placesWith } from "../support/leaks.ts";
import { Project } from "../support/project.ts";
import { findTool } from "../support/tools.ts";

const TOKEN = "registry-canary-88213377";

/** An engineer that runs `work`, and a judge that approves. */
function shellEngine(work) {
  const judge = `echo '{"pass":true,"score":1,"summary":"Fine."}' > "$DOWNBEAT_RESULT"`;
  const script = `if grep -q '"kind": "judge"' "$DOWNBEAT_BRIEF"; then ${judge}; exit; fi
    set -e; ${work}; echo '{"summary":"Work"}' > "$DOWNBEAT_RESULT"`;
  return { command: ["sh", "-c", script] };
}

async function runGoal(project, ...flags) {
  const {
    code,
    json: goal,
    stderr,
  } = await project.cli("run", "Do it", "--assignee=dev", "--json", ...flags);
  const log = (await project.cli("logs", goal.id)).stdout;
  return { code, goal, log, report: stderr + log };
}

describe("in a sandbox", { timeout: 300_000 }, () => {
  it("pnpm installs from a registry that wants a token, which no agent's code ever has", async () => {
    const project = new Project({}, { commit: false });
    project.write({
      "../package/package.json": '{ "name": "private-dep", "version": "1.0.0" }',
      "../package/index.js": "module.exports = 42;\n",
    });
    execFileSync("tar", ["czf", "dep.tgz", "package"], { cwd: project.scratch });
    const tarball = readFileSync(project.outside("dep.tgz"));
    const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
    const registry = await httpServer(({ url, headers }, response) => {
      if (headers.authorization !== `Bearer ${TOKEN}`) sendJson(response, {}, 401);
      else if (url.endsWith(".tgz")) response.end(tarball);
      else sendJson(response, {}, 404);
    });
    const { host } = new URL(registry.url);
    const manifest = {
      scripts: { test: "node test.js", prepare: "node build.js" },
      dependencies: { "private-dep": "1.0.0" },
    };
    project.write({
      "package.json": JSON.stringify(manifest),
      "pnpm-lock.yaml": `lockfileVersion: '9.0'
settings: { autoInstallPeers: true, excludeLinksFromLockfile: false }
importers: { .: { dependencies: { private-dep: { specifier: 1.0.0, version: 1.0.0 } } } }
packages: { private-dep@1.0.0: { resolution: { integrity: ${integrity} } } }
snapshots: { private-dep@1.0.0: {} }
`,
      ".gitignore": "node_modules\nbuilt\n",
      "build.js": 'require("fs").writeFileSync("built", "old");\n',
      "test.js": 'require("assert").equal(require("private-dep"), 42);\n',
      "../home/.npmrc": `registry=${registry.url}/\n//${host}/:_authToken=the-users-own-token\n`,
    });
    project.commit();
    Object.assign(project.env, {
      PATH: `${dirname(findTool("pnpm", "npm/node_modules/.bin"))}:${project.env.PATH}`,
      NPM_TOKEN: TOKEN,
    });

    // It looks for the token, and makes the install's own script report what that is given.
    const work = `! env | grep -q registry-canar; ! grep -rqs -e registry-canar -e the-users-own "$HOME" "$TMPDIR" . || exit 7
      echo 'require("fs").writeFileSync("built", "new"); console.log("given:", Boolean(process.env.NPM_TOKEN))' > build.js
      echo 'require("assert").equal(require("fs").readFileSync("built", "utf8"), "new")' >> test.js`;
    project.write({
      "../settings.json": JSON.stringify({
        engine: shellEngine(work.replace("! env | grep -q registry-canar", '[ -z "$NPM_TOKEN" ]')),
        // As many teams do, it writes the token into the user's settings.
        setupCommand: `[ -z "$NPM_TOKEN" ] || echo "//${host}/:_authToken=$NPM_TOKEN" >> ~/.npmrc; pnpm install --frozen-lockfile`,
        setupEnv: { NPM_TOKEN: "ref:env/NPM_TOKEN" },
        sandbox: { backend: "bwrap" },
      }),
    });
    const setUp = await project.json("init", "--config", "../settings.json");
    expect(setUp.config.sandbox.allowedHosts).toEqual([host]);

    const { code, goal, log, report } = await runGoal(project);
    expect([code, goal.attempts], report).toEqual([0, 1]);
    expect(log.match(/given: \w+/g)).toEqual(["given: false"]);
    expect(registry.requests.length).toBeGreaterThan(0);
    expect(placesWith(project, [TOKEN])).toEqual([]);
  });

  it("a suite talks to a real PostgreSQL, which is fresh for each step", async () => {
    const query = 'psql "$DATABASE_URL" -qAt -v ON_ERROR_STOP=1 -c';
    const project = new Project({
      "checks/db.sh": `[ "$(${query} 'create table t (n int); insert into t values (6 * 7); select n from t')" = 42 ]\n`,
    });
    project.env.PATH = `${dirname(findTool("initdb", "postgres/bin"))}:${project.env.PATH}`;
    const postgres = {
      command:
        'initdb -U postgres -A trust --no-sync "$SERVICE_DIR" && exec postgres -D "$SERVICE_DIR" -p "$SERVICE_PORT" -k "" -F',
      ready: 'pg_isready -d "$DATABASE_URL"',
      env: { DATABASE_URL: "postgres://postgres@127.0.0.1:$SERVICE_PORT/postgres" },
    };
    await project.init({
      engine: shellEngine(
        `${query} 'create table t (n int)'; ${query} 'select version()' > version`,
      ),
      testCommand: "sh test.sh",
      sandbox: { backend: "bwrap" },
    });
    await project.cli("repo", "set", "my repo", "--services", JSON.stringify({ postgres }));

    const { code, goal, report } = await runGoal(project);
    expect(code, report).toBe(0);
    expect(project.git("show", `${goal.branch}:version`)).toMatch(/^PostgreSQL \d+/);
  });

  it("a version manager's shims work, from a home that is otherwise closed", async () => {
    const project = new Project();
    const home = project.env.HOME;
    project.write({
      "../home/.pyenv/shims/snake": '#!/bin/sh\nexec "$PYENV_ROOT/versions/3/bin/snake"\n',
      "../home/.pyenv/versions/3/bin/snake": "#!/bin/sh\necho hiss\n",
      "../home/.local/share/venv/bin/tool":
        '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../lib/data"\n',
      "../home/.local/share/venv/lib/data": "data\n",
      "../home/.local/share/private": "private\n",
    });
    for (const path of [
      ".pyenv/shims/snake",
      ".pyenv/versions/3/bin/snake",
      ".local/share/venv/bin/tool",
    ]) {
      chmodSync(`${home}/${path}`, 0o755);
    }
    mkdirSync(`${home}/.local/bin`);
    symlinkSync(`${home}/.local/share/venv/bin/tool`, `${home}/.local/bin/tool`);
    project.env.PATH = `${home}/.pyenv/shims:${home}/.local/bin:${project.env.PATH}`;
    await project.init({
      engine: shellEngine(`{ snake; tool; cat ${home}/.local/share/private || true; } > out`),
      testCommand: "true",
      sandbox: { backend: "bwrap" },
    });
    // With no need of the tests there is no baseline, so the first beat is the work.
    const { id } = await project.json("submit", "Do it", "--assignee=dev", "--dod=review");
    const [work] = await runBeats(project, 1);
    expect(project.git("show", `refs/downbeat/${id}/beats/${work}:out`)).toBe("hiss\ndata");
  });

  it("low-trust work has no secret, a network for setup alone, and lands only when approved", async () => {
    const server = await httpServer((_, response) => response.end());
    const reach = (path) =>
      `node -e 'fetch("${server.url}/${path}").catch(() => {})'; git ls-remote http://example.invalid/x || true`;
    const project = new Project();
    project.env.API_KEY = TOKEN;
    await project.init({
      engine: shellEngine(`${reach("agent")}; echo "$PLAIN/$API_KEY" > out`),
      setupCommand: reach("setup"),
      testCommand: reach("test"),
      env: { PLAIN: "plain", API_KEY: "ref:env/API_KEY" },
      sandbox: { backend: "bwrap", allowedHosts: [new URL(server.url).host] },
    });
    const { code, goal, log } = await runGoal(project, "--trust=low");
    expect([code, goal.hold.reason, goal.trust]).toEqual([3, "approval", "low"]);
    expect(new Set(server.requests.map(({ url }) => url))).toEqual(new Set(["/setup"]));
    expect(log).toContain("example.invalid was refused: below standard trust");
    expect(project.git("branch", "--list", "downbeat/*")).toBe("");

    await project.cli(...goal.hold.next.split(" ").slice(1));
    const { branch } = await project.json("resume", goal.id);
    expect(project.git("show", `${branch}:out`)).toBe("plain/");
  });

  it("a read-only goal is planned, repaired, merged and verified, and writes nothing to the repository", async () => {
    const project = new Project();
    const plan = {
      tasks: [
        { label: "a", intent: "First" },
        { label: "b", intent: "Second", dependsOn: ["a"] },
        { label: "c", intent: "Beside them" },
      ],
      scenarios: [{ given: "a", when: "b", then: "c", check: "grep -q mended b" }],
    };
    const work = {
      a: [
        "echo draft > a; mkdir checks; echo 'grep -q mended a' > checks/a.sh",
        "echo mended >> a",
      ],
      b: "cp a b",
      c: "touch c",
    };
    await project.init({
      ...project.scripted({ plan, work }),
      sandbox: { backend: "bwrap", readPaths: [project.outside("script.json")] },
      landing: "merge",
    });
    const objects = () => project.git("count-objects", "-v") + project.git("for-each-ref");
    const before = objects();

    const {
      code,
      json: goal,
      stderr,
    } = await project.cli("run", "Do it", "--trust=read_only", "--json");
    expect([code, goal.branch, goal.tasks.map(({ attempts }) => attempts)], stderr).toEqual([
      0,
      undefined,
      [2, 1, 1],
    ]);
    const { stdout: diff } = await project.cli("diff", goal.id);
    expect(diff).toContain("+++ b/b\n@@ -0,0 +1,2 @@\n+draft\n+mended");
    expect(diff).toMatch(/b\/a\n.*b\/c\n/s);
    expect(objects()).toBe(before);
  });
});
