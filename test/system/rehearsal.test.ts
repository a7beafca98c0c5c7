import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { createClient } from "../../shared/protocol/client.ts";
import { startAttentiveModel, suiteOf } from "../support/attentive-model.ts";
import { Cloud } from "../support/aws/cloud.ts";
import { adminClient, GIT_TOKEN, joinOrg, logIn } from "../support/aws/team.ts";
import { followSetup } from "../support/browser.ts";
import { serveRemote } from "../support/git-server.ts";
import { startGitea } from "../support/gitea.ts";
import { startGitHub } from "../support/github/stand-in.ts";
import { startGitLab } from "../support/gitlab/stand-in.ts";
import { httpServer } from "../support/http.ts";
import { CLIENT_SECRET, loginBySso, startProvider } from "../support/identity-provider.ts";
import { remoteEverything } from "../support/mcp.ts";
import { png } from "../support/png.ts";
import { Project, until } from "../support/project.ts";
import { MATH_FILES } from "../support/scripted-model.ts";
import { BOB, MENTION } from "../support/slack/people.ts";
import { startSlack } from "../support/slack/stand-in.ts";
import { planned } from "../support/test-org.ts";

// One deployment, with the default settings, serves these tests in turn.
let cloud;
beforeAll(async () => {
  cloud = await Cloud.deploy({});
}, 180_000);
afterAll(() => cloud?.destroy());

/** A wait that times out does not say what the org was doing. */
async function printState() {
  const api = await adminClient(cloud);
  const query = { limit: 30 };
  const state = await Promise.all([
    api.status({}),
    api.events({ query }),
    api.listHooks({ query }),
  ]);
  const containers = cloud.ecs.tasks.slice(-5).map(({ view, output }) => ({ view, output }));
  console.error(JSON.stringify([...state, containers]));
}

afterEach(async ({ task }) => {
  Object.assign(cloud, { deliveries: 1, beating: false, walled: true });
  if (task.result?.state === "fail") await printState();
  expect(cloud.denied).toEqual([]);
  const lines = Object.values(cloud.functions).flatMap(({ logs }) => logs.splice(0));
  expect(
    lines
      .map((line) => JSON.parse(line))
      .filter(({ level }) => level === "ERROR" || level === "WARN"),
  ).toEqual([]);
  expect(
    JSON.stringify([lines, cloud.ecs.tasks.map(({ input, output }) => [input, output])]),
  ).not.toContain(GIT_TOKEN);
});

const runnersOf = (goal) => cloud.ecs.tasks.filter(({ view }) => view.startedBy.startsWith(goal));
/** By its log, since ECS knows a standby by another name than its beat's. */
const runnerOf = (beatEnding) =>
  cloud.ecs.tasks.findLast(({ output }) => output.includes(`${beatEnding}"}`));
const isStandby = ({ view }) => view.startedBy.includes("-standby_");

/** A new repository, with the scripted command engine. */
async function scriptedTeam(work = {}, settings = {}) {
  const team = await joinOrg(cloud);
  await team.configure({ ...team.project.scripted({ work }), setupCommand: "", ...settings });
  return team;
}

/** Until the test ends, a new goal waits for approval, and so starts no runner. */
async function gateGoals(api) {
  await api.patchConfig({ body: { oversight: { gates: ["start"] } } });
  onTestFinished(() => api.patchConfig({ body: { oversight: null } }));
}

async function expectDoneOnce(remote, run) {
  const { code, json: goal, stderr } = await run.ended;
  expect([code, goal.attempts], stderr).toEqual([0, 1]);
  expect(remote.git("log", "--format=%s", `${goal.base}..${goal.ref}`)).toBe("Do goal");
  expect(remote.git("show", `${goal.ref}:a`)).toBe("a");
  return goal;
}

/** These servers stand for other machines, so they are asked for through the proxy. */
const ask = ({ url }) => `no_proxy= NO_PROXY= git ls-remote ${url}`;

/** Even with the git token in hand: directly, by the relay, and by the proxy with its own token. */
function tryGitHost(remote) {
  const url = remote.url.replace("//", `//x-access-token:$(cat "$SCRATCH/token")@`);
  const ways = ["", "$http_proxy", `http://pass:$DOWNBEAT_MODEL_TOKEN@$(cat "$SCRATCH/proxy")`];
  const outcome = 'grep -oE "trunk|connect|40[37]$" | tail -1';
  return ways.map((way) => `http_proxy=${way} ${ask({ url })} 2>&1 | ${outcome}`).join("; ");
}

const CALL_FAR_SERVER = `${process.execPath} -e '
  const { url, headers } = require(process.env.DOWNBEAT_BRIEF).mcpServers.far;
  Object.assign(headers, { "content-type": "application/json", accept: "application/json, text/event-stream" });
  const params = { name: "get-sum", arguments: { a: 20, b: 22 } };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  fetch(url, { method: "POST", headers, body }).then((reply) => reply.text()).then(console.log)'`;

/** Bob can still write to the repository. */
async function expectRemovalToHold(api, github, repo) {
  const outcomeOf = async (event, action) => {
    await action;
    const { id } = github.post.last(event);
    const find = async () => (await api.listHooks({ query: {} })).items.find((h) => h.id === id);
    return await until(async () => (await find())?.reason);
  };
  await gateGoals(api);
  await api.linkPerson({ body: { name: "robert", accounts: ["github:bob"] } });
  const [his, next] = [await repo.openIssue({ title: "A" }), await repo.openIssue({ title: "B" })];
  const started = await outcomeOf("issues.labeled", his.label("downbeat", { by: "bob" }));
  const params = { id: /goal (\w+)/.exec(started)[1] };
  const seen = async () => [
    await api.getTask({ params }),
    (await api.listGoals({ query: {} })).items.length,
  ];
  const before = await seen();
  expect(before[0]).toMatchObject({ requester: "robert", hold: { reason: "approval" } });

  await api.removePerson({ body: { name: "robert" } });
  const outcomes = [await outcomeOf("issues.labeled", next.label("downbeat", { by: "bob" }))];
  for (const words of ["add a search too", "approve", "cancel"]) {
    const comment = his.comment(`/downbeat ${words}`, { by: "bob" });
    outcomes.push(await outcomeOf("issue_comment.created", comment));
  }
  expect(outcomes).toEqual(Array(4).fill("robert was removed from the org."));
  expect(await seen()).toEqual(before);
  await api.cancel({ params });
}

describe("a sealed deployment", { timeout: 300_000 }, () => {
  it("turns a goal from the CLI into commits on the remote, through Bedrock, with no heartbeat", async () => {
    const { project, remote, start } = await joinOrg(cloud, MATH_FILES);
    cloud.throttles = 1;
    const { code, json: goal, stderr } = await start().ended;

    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/egress proxy is starting.*detected +setup: none; tests: npm test/s);
    expect(remote.git("show", `refs/heads/${goal.branch}:math.js`)).toContain("exports.double");
    expect(remote.git("for-each-ref", "--format=%(refname)", "refs/downbeat")).toBe("");
    // Three calls at $4 and $20 a million tokens, and three at $2 and $10.
    expect(goal.spentUsd - goal.computeUsd).toBeCloseTo(0.027, 6);
    // Each runner is charged a minute for its start, and its seconds, at $0.058 an hour.
    const minutes = goal.computeUsd / (0.05826 / 60) / runnersOf(goal.id).length;
    expect(minutes).toBeGreaterThan(1);
    expect(minutes).toBeLessThan(2);
    // The gateway paused the provider, and ended the pause after its probe.
    expect(cloud.used).toContain("gateway dynamodb:DeleteItem");
    expect((await project.cli("logs", goal.id)).stdout).toContain("> edit_file");
    expect((await project.cli("diff", goal.id)).stdout).toContain("+exports.double");
    expect((await project.cli("show", goal.id)).stdout).toContain(
      `git fetch origin refs/heads/${goal.branch}:`,
    );
    expect(await project.json("tick")).toEqual({ recovered: [], started: [], errors: [] });

    const logs = Object.entries(cloud.functions).map(([name, { logs }]) => [name, logs.join()]);
    const traced = logs.filter(([, text]) => text.includes(goal.traceId)).map(([name]) => name);
    expect(traced.sort()).toEqual(["api", "dispatcher", "gateway"]);
    // Only a standby that was given no beat has nothing to log.
    const untraced = runnersOf(goal.id).filter(({ output }) => !output.includes(goal.traceId));
    expect(untraced.filter((task) => !isStandby(task) || task.output !== "")).toEqual([]);
    expect(isStandby(runnerOf(`${goal.id}-1_1`))).toBe(true);
  });

  it("finishes with every queue message dropped, and keeps what setup installs in S3, through the proxy", async () => {
    const { project, remote, configure, start } = await joinOrg(cloud);
    // With no sandbox there is no cache.
    cloud.sandbox = "bwrap";
    onTestFinished(() => {
      cloud.sandbox = undefined;
    });
    const work = `cp node_modules/readme checks.md; echo a >> a
      echo '{"summary":"Do goal"}' > "$DOWNBEAT_RESULT"`;
    await configure({
      engine: { command: ["sh", "-c", work] },
      setupCommand: "mkdir node_modules && cat README.md > node_modules/readme",
      testCommand: "true",
    });
    Object.assign(cloud, { deliveries: 0, beating: true });
    const goal = await expectDoneOnce(remote, start("--assignee=dev", "--dod=tests"));

    expect((await project.cli("logs", goal.id)).stdout).toMatch(/is cached.*Setup did not run/s);
    expect((await project.cli("diff", goal.id)).stdout).toContain("+A small project.");
  });

  it("has a doctor that tries a real beat, and compares the quotas with the concurrency", async () => {
    const { project, remote } = await joinOrg(cloud, MATH_FILES);
    for (const { name } of await project.json("repo", "list")) {
      if (name !== remote.name) await project.cli("repo", "remove", name);
    }
    const { code, json } = await project.cli("doctor", "--json");
    expect(json.checks.filter(({ status }) => status !== "ok")).toMatchObject([
      { name: "allowed hosts", status: "warning" },
      { name: "commits", status: "warning" },
    ]);
    expect([code, ...json.checks.map(({ name }) => name)]).toEqual(
      expect.arrayContaining([
        0,
        "Fargate vCPU quota",
        "Lambda concurrency quota",
        "trial beat",
        "git access",
        "model global.anthropic.claude-opus-5-5",
      ]),
    );

    await project.cli("config", "set", "concurrency", "6");
    await project.cli("secret", "remove", "GIT_TOKEN");
    const { checks } = await project.json("doctor", "--no-trial");
    expect(checks.filter(({ status }) => status === "failed").map(({ detail }) => detail)).toEqual([
      expect.stringContaining("downbeat secret set GIT_TOKEN"),
      expect.stringContaining("It is 6, and a concurrency of 6 needs 6.25"),
      expect.stringContaining("It is 10, and a concurrency of 6 needs 16"),
    ]);
    await project.cli("config", "set", "concurrency", "null");
  });

  it("changes and removes a repository whose name has a slash", async () => {
    const api = await adminClient(cloud);
    const params = { id: "acme/api" };
    const { url } = await serveRemote(new Project(), GIT_TOKEN);
    await api.putSecret({ params: { name: "GIT_TOKEN" }, body: { value: GIT_TOKEN } });
    await api.registerRepo({ body: { name: params.id, url, token: "ref:secret/GIT_TOKEN" } });
    expect(await api.patchRepo({ params, body: { landing: "merge" } })).toMatchObject({
      name: "acme/api",
      landing: "merge",
    });
    await api.removeRepo({ params });
  });

  it("allows a repository's hosts in one step, from a clone and before any goal", async () => {
    const scripts = { test: "node --test" };
    const files = { ".nvmrc": "18", "package.json": JSON.stringify({ scripts }) };
    const { project, remote } = await joinOrg(cloud, files);
    const allow = async () => {
      const flags = ["--allow-hosts", "--no-trial", `--repo=${remote.name}`];
      const { checks } = await project.json("doctor", ...flags);
      return checks.filter(({ name }) => name.includes("hosts")).map(({ detail }) => detail);
    };
    expect((await allow())[0]).toContain("Run this in a clone");
    project.git("remote", "add", "origin", remote.url);
    expect(await allow()).toEqual(["allowed nodejs.org"]);
    await project.cli("config", "set", "sandbox", "null");
  });

  it("takes a goal from a person who signs in, and nothing once they are removed", async () => {
    const { project, remote } = await joinOrg(cloud);
    const [admin, idp] = [await adminClient(cloud), await startProvider(cloud.api.url)];
    await admin.putSecret({ params: { name: "OIDC" }, body: { value: CLIENT_SECRET } });
    await admin.patchConfig({ body: { signIn: idp.settings } });
    onTestFinished(() => admin.patchConfig({ body: { signIn: null } }));
    expect((await admin.checks({})).items).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: "sign-in", status: "ok" }),
        expect.objectContaining({ name: "first admin token", status: "warning" }),
      ]),
    );
    await admin.linkPerson({ body: { name: "pat", accounts: ["pat@example.com"] } });
    const { token } = await admin.createToken({ body: { name: "pat", scope: "viewer" } });
    const signIn = () =>
      loginBySso(project, cloud.api.url, async (url) => btoa(await idp.visit(url, "pat")));
    expect(await signIn()).toMatchObject({ code: 0 });

    await gateGoals(admin);
    const { id } = await project.json("submit", "Build it", "--repo", remote.name);
    expect((await project.json("show", id)).requester).toBe("pat");
    await admin.cancel({ params: { id } });

    expect((await admin.removePerson({ body: { name: "pat" } })).revoked).toHaveLength(2);
    expect((await project.cli("status")).stderr).toContain("unknown or revoked");
    await expect(createClient({ url: cloud.api.url, token }).me({})).rejects.toThrow("revoked");
    expect((await signIn()).stderr).toContain("pat was removed");
  });

  it("takes no harm from doubled queue messages or a beat's second runner, and stops an orphaned container", async () => {
    const { project, remote, start } = await scriptedTeam({
      goal: 'echo a >> a; touch "$SCRATCH/working"; until [ -e "$SCRATCH/go" ]; do sleep 0.1; done',
    });
    cloud.deliveries = 2;
    const run = start("--assignee", "dev");
    await project.reached("working");
    const { input } = runnerOf(`${/Goal (\w+)/.exec(run.stderr)[1]}_1`);
    cloud.ecs.RunTask({ ...input, clientToken: "second" });
    const second = cloud.ecs.tasks.at(-1);
    await second.ended;

    cloud.startContainer = () => spawn("sleep", ["60"]);
    cloud.ecs.RunTask({ ...input, startedBy: "gorphan_1", clientToken: "orphan" });
    cloud.startContainer = (task) => cloud.startProcess(task);
    const orphan = cloud.ecs.tasks.at(-1);
    await cloud.heartbeat();
    await orphan.ended;
    expect(orphan.view.stoppedReason).toBe("Its beat has ended");

    writeFileSync(project.outside("go"), "");
    const goal = await expectDoneOnce(remote, run);
    expect(run.stderr).not.toContain("faulted");
    // The baseline, the work, and the verification, whose runner goes on to land it.
    expect(runnersOf(goal.id).filter((task) => task !== second)).toHaveLength(3);
  });

  it("finishes when a runner and a standby are killed, another is interrupted by Spot, and Fargate is out of capacity", async () => {
    const pause = (name) =>
      `if mkdir "$SCRATCH/${name}-once"; then echo $PPID > "$SCRATCH/${name}"; until [ -e "$SCRATCH/${name}-go" ]; do sleep 0.1; done; exit 1; fi`;
    // The second run of `b` makes no edit, so it passes only with the first one's checkpoint.
    const work = {
      a: `${pause("a")}; echo a >> a`,
      b: `[ -e "$SCRATCH/b-once" ] || cp a b; ${pause("b")}`,
    };
    const { project, remote, start } = await scriptedTeam();
    // The one plan of several tasks, and so the one `integrate`, that the bundles are put through.
    project.scripted({ plan: { tasks: [planned("a"), planned("b", { dependsOn: ["a"] })] }, work });
    const run = start();

    await project.reached("a");
    const standby = await until(() =>
      cloud.ecs.running.find((task) => isStandby(task) && task.output === ""),
    );
    cloud.ecs.stop(standby, "Its machine was retired.", "SIGKILL");
    cloud.ecs.shortages = 2;
    cloud.ecs.stop(
      runnerOf("-1_1"),
      "OutOfMemoryError: Container killed due to memory usage",
      "SIGKILL",
    );
    writeFileSync(project.outside("a-go"), "");
    await project.reached("b");
    cloud.ecs.stop(runnerOf("-2_1"), "Your Spot Task was interrupted.");

    const { code, json: goal, stderr } = await run.ended;
    expect(code, stderr).toBe(0);
    expect(goal.tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
    expect(remote.git("log", "--format=%s", `${goal.base}..${goal.ref}`)).toBe("Do b\nDo a");
    expect(remote.git("show", `${goal.ref}:b`)).toBe("a");
    expect(stderr).toMatch(
      /faulted .*OutOfMemoryError.*delayed +Fargate has no capacity.*b +interrupted/s,
    );
    expect(stderr.match(/ faulted /g)).toHaveLength(1);
  });

  it("gives a runner no way out but the proxy, and its agent only the allowed hosts and an MCP server's tools", async () => {
    const { project, remote, configure, start } = await joinOrg(cloud);
    const [allowed, other] = await Promise.all(
      [1, 2].map(() => httpServer((_, response) => response.end())),
    );
    const far = await remoteEverything(GIT_TOKEN);
    const goal = `until [ -s "$SCRATCH/proxy" ]; do sleep 0.1; done
      { ${tryGitHost(remote)}; } > git-host
      { ${CALL_FAR_SERVER}; ${ask(far)} 2>&1; } | grep -oE "is 42|403$" > mcp`;
    await configure({
      ...project.scripted({ work: { goal } }),
      setupCommand: `${ask(allowed)}; ${ask(other)}; true`,
      sandbox: { allowedHosts: [new URL(allowed.url).host] },
    });
    const headers = { Authorization: "Bearer ref:secret/GIT_TOKEN" };
    const servers = JSON.stringify({ far: { url: far.url, headers } });
    await project.cli("repo", "set", remote.name, "--mcp-servers", servers);

    const run = start("--assignee", "dev");
    const { view } = await until(() =>
      cloud.ecs.running.find(({ view }) => view.startedBy === "egress-proxy"),
    );
    const proxy = `${view.containers.at(-1).networkInterfaces[0].privateIpv4Address}:3128`;
    project.write({ "../token": GIT_TOKEN, "../proxy": proxy });
    const { code, json, stderr } = await run.ended;
    await configure({ sandbox: null });

    expect(code, stderr).toBe(0);
    const { stdout: log } = await project.cli("logs", `${json.id}-0`);
    expect(log).toContain(`${new URL(other.url).host} was refused`);
    expect([allowed.requests.length > 0, other.requests]).toEqual([true, []]);
    expect(remote.git("show", `refs/heads/${json.branch}:git-host`)).toBe("connect\n403\n407");
    expect(remote.git("show", `refs/heads/${json.branch}:mcp`)).toBe("is 42\n403");
  });

  it("refuses a beat whose runner can reach the API without the proxy", async () => {
    const { start } = await scriptedTeam();
    cloud.walled = false;
    const { code, json: goal } = await start("--assignee", "dev").ended;
    const detail = expect.stringContaining(`could connect to ${new URL(cloud.api.url).host}`);
    expect([code, goal.hold]).toMatchObject([3, { reason: "sandbox", detail }]);
  });

  it("sets a Scheduler entry for a long wait, which fires into the queue", async () => {
    const { project, start } = await scriptedTeam({}, { limits: { faultBackoffSeconds: 600 } });
    const usual = cloud.startContainer;
    cloud.startContainer = (task) => (task.env.DOWNBEAT_PROXY ? spawn("false") : usual(task));
    onTestFinished(() => Object.assign(cloud, { startContainer: usual }));
    const run = start("--assignee", "dev");
    await until(() => run.stderr.includes(" faulted "));
    const id = /Goal (\w+)/.exec(run.stderr)[1];
    const isRetry = ({ at, target }) => target.Input.includes(id) && at > Date.now() + 420_000;
    await until(() => [...cloud.scheduler.entries.values()].some(isRetry));
    await cloud.scheduler.fireUntil(Date.now() + 660_000);
    expect(cloud.used).toContain("routine sqs:SendMessage");
    await project.cli("cancel", id);
  });

  it("fires a routine by a one-time Scheduler entry, sets the next, and tells the webhook", async () => {
    const { project, remote, configure } = await scriptedTeam({ goal: 'echo "$TOPIC" > topic' });
    const hook = await httpServer((_, response) => response.end("ok"));
    const api = await adminClient(cloud);
    await api.putSecret({ params: { name: "HOOK" }, body: { value: hook.url } });
    await configure({ notify: "ref:secret/HOOK" });
    cloud.scheduler.entries.clear();
    cloud.used.clear();
    const terms = { employee: "dev", repo: remote.name, env: { TOPIC: "dust" } };
    const body = { id: "tidy", intent: "Tidy up on {{date}}", schedule: "every 1m", ...terms };
    const at = Date.parse((await api.addRoutine({ body })).nextAt);
    const timers = () =>
      [...cloud.scheduler.entries.values()].filter(({ target }) => target.Input.includes("tidy"));
    const [{ target }] = timers();
    expect(timers()).toMatchObject([{ at }]);
    expect(cloud.byArn(target.Arn)).toBe(cloud.functions.routine);

    // No heartbeat runs. Scheduler delivers at least once, and here twice.
    await sleep(at + 100 - Date.now());
    await Promise.all([cloud.scheduler.fireUntil(at), cloud.fire(target)]);
    await until(() => timers().length > 0);
    expect(timers()).toMatchObject([{ at: at + 60_000 }]);
    const params = { id: "tidy" };
    await api.pauseRoutine({ params });
    while (hook.requests.length === 0) await sleep(200);

    const { firings } = await api.getRoutine({ params });
    expect(firings).toMatchObject([{ at: new Date(at).toISOString(), outcome: "fired" }]);
    const goal = await project.json("show", firings[0].goal);
    expect(hook.requests).toMatchObject([
      { body: { text: expect.stringMatching(/Tidy up on \d{4}-.* ended as done/) } },
    ]);
    expect(remote.git("show", `refs/heads/${goal.branch}:topic`)).toBe("dust");
    expect([...cloud.used]).toEqual(
      expect.arrayContaining(["routine sqs:SendMessage", "dispatcher scheduler:CreateSchedule"]),
    );
    await api.removeRoutine({ params });
    await configure({ notify: null });
  });

  it("fires a routine by webhook, and keeps a second alert for its next goal", async () => {
    const { remote } = await joinOrg(cloud);
    const api = await adminClient(cloud);
    await gateGoals(api);
    const value = "a-secret-for-alerts-0123";
    await api.putSecret({ params: { name: "ALERTS" }, body: { value } });
    const terms = { employee: "dev", repo: remote.name, webhookSecret: "ref:secret/ALERTS" };
    const params = { id: "alerts" };
    const { webhookPath } = await api.addRoutine({ body: { ...params, ...terms, intent: "Fix" } });
    const post = (body, secret) =>
      fetch(cloud.api.url + webhookPath, {
        method: "POST",
        headers: { authorization: `Bearer ${secret}` },
        body,
      });
    expect((await post("Disk full", "a guess")).status).toBe(401);
    for (const text of ["Disk full", "Disk fuller"])
      expect((await post(text, value)).status).toBe(202);

    await until(async () => (await api.getRoutine({ params })).waiting === 1);
    const { goal: id } = (await api.getRoutine({ params })).firings.find(({ goal }) => goal);
    expect(await api.getTask({ params: { id } })).toMatchObject({
      trust: "low",
      payloads: [{ text: expect.stringMatching(/^Disk full/) }],
    });
    await api.removeRoutine({ params });
    await api.cancel({ params: { id } });
  });

  it("turns a labelled issue into one pull request, answers a review on it, records its merge, and ignores a removed person", async () => {
    const { project } = await scriptedTeam();
    project.scripted({
      plan: { tasks: [planned("a")] },
      work: { a: "echo a > a", review: "cat a theirs > b" },
    });
    const [github, api] = [await startGitHub(), await adminClient(cloud)];
    await followSetup(
      project.start(["github", "setup", "--org", "acme", "--api-url", github.apiUrl]),
    );
    const repo = github.addRepository("acme/shop", { from: project.root });
    await repo.install();
    const goals = async () =>
      (await api.listGoals({ query: {} })).items.filter(({ title }) => title === "Add a cart");

    const issue = await repo.openIssue({ title: "Add a cart" });
    github.post.hold();
    await issue.label("downbeat");
    await github.post.release(() => []);
    const { send } = github.post.last("issues.labeled");
    expect(new Set(await Promise.all(Array.from({ length: 5 }, () => send())))).toEqual(
      new Set([202]),
    );
    await vi.waitUntil(() => repo.checkRuns.length > 0, { timeout: 200_000, interval: 250 });
    const [[{ id, status }], [pull]] = [await goals(), repo.pulls];
    expect([status, repo.git("show", `${pull.head}:a`)]).toEqual(["in_review", "a"]);
    expect(pull.body).toContain(`Closes #${issue.number}`);

    const theirs = await repo.push(pull.branch, { theirs: "mine\n" });
    await pull.review({ body: "Put my line in b too." });
    await until(() => repo.checkRuns.length > 1);
    expect(repo.git("log", "-1", "--format=%P %s", pull.head)).toBe(`${theirs} Do review`);
    expect(repo.git("show", `${pull.head}:b`)).toBe("a\nmine");
    expect(repo.checkRuns.at(-1)).toMatchObject({ name: "Downbeat", head_sha: pull.head });

    const merged = await pull.merge("squash");
    await until(() => issue.comments[0].body.includes("was merged"));
    expect(await api.getTask({ params: { id } })).toMatchObject({
      status: "done",
      pullRequest: { merged },
    });
    expect([(await goals()).length, issue.comments.length, repo.pulls.length]).toEqual([1, 1, 1]);
    expect([repo.git("for-each-ref", "refs/downbeat"), github.errors]).toEqual(["", []]);
    expect(cloud.used).toContain("webhook sqs:SendMessage");
    // To screen a comment, the webhook must be allowed to list the org's secrets.
    await issue.comment("> /downbeat, as quoted");
    expect(await github.post.last("issue_comment.created").send()).toBe(202);
    expect(cloud.used).toContain("webhook dynamodb:Query");
    await expectRemovalToHold(api, github, repo);
    await github.post.settled();
    await api.patchConfig({ body: { github: null } });
  });

  it("renews a GitLab token that is about to expire, from the heartbeat", async () => {
    const [gitlab, api] = [await startGitLab(), await adminClient(cloud)];
    const value = gitlab.addToken({ days: 3 });
    gitlab.liveToken(value).created_at = gitlab.date(-87);
    await api.putSecret({ params: { name: "GITLAB_TOKEN" }, body: { value } });
    await api.putSecret({ params: { name: "GITLAB_WEBHOOK" }, body: { value: "a shared secret" } });
    const [token, webhookSecret] = ["ref:secret/GITLAB_TOKEN", "ref:secret/GITLAB_WEBHOOK"];
    const settings = { url: gitlab.url, token, webhookSecret };
    await api.patchConfig({ body: { gitlab: settings } });
    onTestFinished(() => api.patchConfig({ body: { gitlab: null } }));

    await cloud.heartbeat();
    expect(gitlab.liveToken(value)).toBeUndefined();
    const { items } = await api.checks({});
    expect(items.map(({ detail }) => detail).join()).toContain(`expires on ${gitlab.date(90)}`);
  });

  it("renews a Slack token that has expired, from the heartbeat", async () => {
    const [slack, api] = [await startSlack(), await adminClient(cloud)];
    const { ends, refreshToken, clientId, clientSecret } = slack.rotate();
    ends.set(slack.token, 0);
    const settings = { apiUrl: slack.apiUrl, clientId, operators: ["@acme.example"] };
    for (const [setting, name, value] of [
      ["token", "SLACK_BOT_TOKEN", slack.token],
      ["refreshToken", "SLACK_BOT_TOKEN_REFRESH", refreshToken],
      ["clientSecret", "SLACK_CLIENT_SECRET", clientSecret],
      ["signingSecret", "SLACK_SIGNING_SECRET", slack.signingSecret],
    ]) {
      await api.putSecret({ params: { name }, body: { value } });
      settings[setting] = `ref:secret/${name}`;
    }
    await api.patchConfig({ body: { slack: settings } });
    onTestFinished(() => api.patchConfig({ body: { slack: null } }));

    await cloud.heartbeat();
    const { items } = await api.checks({});
    expect(items.filter(({ name }) => name === "Slack")).toMatchObject([{ status: "ok" }]);
  });

  it("turns a Slack thread into a pull request on the real Gitea, and tells the thread of its merge", async () => {
    const [{ project }, gitea] = await Promise.all([scriptedTeam(), startGitea()]);
    onTestFinished(gitea.stop);
    project.scripted({ plan: { tasks: [planned("a")] }, work: { a: "echo a > a" } });
    const address = await gitea.host(project, "cart");
    const slack = await startSlack({ to: `${cloud.api.url}/webhooks/slack` });
    const api = await adminClient(cloud);
    onTestFinished(() => api.patchConfig({ body: { slack: null, gitea: null, oversight: null } }));
    const settings = { apiUrl: slack.apiUrl, repos: { dev: "cart" } };
    await api.patchConfig({ body: { slack: settings, oversight: { gates: ["start"] } } });
    const scopes = ["write:repository", "write:issue", "read:organization"];
    for (const [args, ...lines] of [
      [["gitea", "setup", address], await gitea.addToken("pat", scopes)],
      [["slack", "setup", "--operators", "@acme.example"], slack.signingSecret, slack.token],
    ]) {
      const { code, stderr } = await project.run(args, { input: lines.join("\n") });
      expect(code, stderr).toBe(0);
    }

    const files = [{ name: "cart.png", content: png(4, 4) }];
    const thread = await slack.channel("dev").say("The cart has no total", { files });
    const heard = (text) =>
      until(() => thread.answers.slice(1).some((one) => one.includes(text)), { timeout: 200_000 });
    cloud.functions.webhook.recycle();
    await thread.reply(`${MENTION} add one`);
    await heard("[Approve]");
    await thread.press("Approve", { by: BOB });
    await heard("pull request 1 is ready for review");

    const [pull, ...others] = await gitea.json("repos/pat/cart/pulls");
    expect([await gitea.read("cart", pull.head.sha, "a"), others]).toEqual(["a\n", []]);
    expect(JSON.stringify(thread.replies.at(-1).blocks)).toContain(pull.html_url);
    const published = JSON.stringify([pull, await gitea.json("repos/pat/cart/pulls/1/commits")]);
    expect(published).toContain("Requested-by: an operator");
    expect(published).not.toMatch(/has no total|acme\.example/);
    const id = /Goal (\w+)/.exec(thread.answers[0])[1];
    expect(await api.getTask({ params: { id } })).toMatchObject({
      requester: "alice@acme.example",
      attachments: [{ name: "cart.png" }],
    });

    await until(async () => (await gitea.json("repos/pat/cart/pulls/1")).mergeable);
    await gitea.json("repos/pat/cart/pulls/1/merge", { Do: "squash" });
    await heard("was merged");
    await slack.post.settled();
    const statuses = new Set(slack.post.all.flatMap((delivery) => delivery.statuses));
    expect([thread.answers.length, statuses, slack.errors]).toEqual([4, new Set([200]), []]);

    const ref = `refs/heads/${pull.head.ref}`;
    await until(async () => {
      const { removed } = await project.json("gc", "--older-than", "0s");
      return removed.some((one) => one.ref === ref);
    });
    expect((await gitea.json("repos/pat/cart/branches")).map(({ name }) => name)).toEqual([
      "trunk",
    ]);
    expect((await project.cli("logs", id)).stdout).toContain("has removed this log");
    expect(cloud.used).toContain("api s3:DeleteObject");
  });

  it("learns a lesson, and benches a suite that has no remote with it", async () => {
    const { project, remote, configure } = await joinOrg(cloud, suiteOf({ hard: "Hard" }));
    const model = await startAttentiveModel();
    const { models, prices } = model.settings;
    const usual = cloud.model;
    cloud.model = { url: model.settings.provider.baseUrl };
    onTestFinished(() => Object.assign(cloud, { model: usual }));
    await configure({
      engine: "builtin",
      models,
      prices,
      setupCommand: "",
      testCommand: "sh test.sh",
    });
    const goal = await project.json("run", "First", "--repo", remote.name, "--assignee", "dev");
    expect(goal).toMatchObject({ status: "done", attempts: 2 });

    const refs = remote.git("for-each-ref");
    const { code, json, stderr } = await project.cli(
      "bench",
      "--suite",
      "../suite",
      "--out",
      "../out",
      "--json",
    );
    expect(code, stderr).toBe(0);
    expect(json).toMatchObject({
      scripted: true,
      replays: [{ grade: "passed" }],
      experiment: { lessons: 1 },
    });
    expect(json.replays[0].computeUsd).toBeGreaterThan(0);
    expect((await project.json("show", json.replays[0].goal)).tasks).toMatchObject([
      { attempts: 1 },
    ]);
    expect(remote.git("for-each-ref")).toBe(refs);

    // A cycle begins in one function, and its evolver's answer is taken in by another.
    for (const at of [1, 2, 3, 4, 5])
      await project.cli("evals", "add", `Case ${at}`, "--repo", remote.name, "--check", "true");
    expect(await project.json("evolve")).toMatchObject({
      status: "finished",
      reason: "The evolver proposed no change.",
    });
  });

  it("is backed up with work in flight, which a new stack finishes", async () => {
    const wait = 'touch "$SCRATCH/working"; sleep 120';
    const work = { goal: `[ -e "$SCRATCH/working" ] || { echo a >> a; ${wait}; }` };
    const { project, remote, start } = await scriptedTeam(work);
    const deployed = Cloud.deploy({}, cloud.assembly);
    onTestFinished(async () => (await deployed).destroy());
    const run = start("--assignee", "dev");
    await project.reached("working");
    const id = /Goal (\w+)/.exec(run.stderr)[1];
    const backup = project.outside("backup");
    expect(await project.cli("backup", backup)).toMatchObject({ code: 0 });
    // The old stack is given up. Its runner saves its work as it stops.
    await project.cli("cancel", id);
    await runnerOf(`${id}_1`).ended;
    expect(remote.git("show", `refs/downbeat/${id}/beats/${id}_1:a`)).toBe("a");

    const next = await deployed;
    await logIn(next, project);
    const { secretsToSet } = await project.json("restore", backup);
    expect(secretsToSet).toContain("GIT_TOKEN");
    for (const name of secretsToSet)
      await project.run(["secret", "set", name], { input: GIT_TOKEN });
    await project.cli("config", "set", "provider.baseUrl", next.endpoint.url);
    expect(next.ecs.tasks).toEqual([]);
    await project.cli("unpause");
    await until(async () => (await project.json("show", id)).status !== "held");
    await expectDoneOnce(remote, project.start(["resume", id, "--json"]));
    expect((await project.cli("logs", id)).stdout).toContain(`${id}_1: work by dev`);
    expect(next.denied).toEqual([]);
  });

  it("keeps the proxy for a while after the last work, and then runs nothing", async () => {
    await cloud.heartbeat();
    await until(() => cloud.ecs.running.length <= 1);
    expect(cloud.ecs.running).toMatchObject([
      { view: { startedBy: "egress-proxy", desiredStatus: "RUNNING" } },
    ]);

    const { heartbeat } = cloud.functions;
    heartbeat.env.DOWNBEAT_FLEET = heartbeat.env.DOWNBEAT_FLEET.replace(
      '"idleSeconds":300',
      '"idleSeconds":1',
    );
    heartbeat.recycle();
    await until(async () => (await cloud.heartbeat()) && cloud.ecs.running.length === 0);
  });
});
