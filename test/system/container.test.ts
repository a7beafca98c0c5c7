import { spawn } from "node:child_process";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MISE_VERSION } from "../../runner-image/toolchains/install.ts";
import { Cloud } from "../support/aws/cloud.ts";
import { joinOrg } from "../support/aws/team.ts";
import { serveNode } from "../support/downloads.ts";
import { BASE_IMAGE, startPodman } from "../support/podman.ts";
import { Project } from "../support/project.ts";

const IMAGE = "localhost/downbeat-runner";

let cloud;
let podman;

beforeAll(async () => {
  [cloud, podman] = await Promise.all([
    Cloud.deploy({ network: "open", packages: "jq", images: "team/base:1" }),
    startPodman(),
  ]);
  const buildArgs = Object.entries({ ...cloud.image.dockerBuildArgs, BASE_IMAGE });
  const flags = [
    "--isolation=chroot",
    "--pull=never",
    ...podman.npmMounts(),
    ...buildArgs.map((pair) => `--build-arg=${pair.join("=")}`),
  ];
  await podman.run("build", ...flags, "--tag", IMAGE, cloud.image.directory);
}, 900_000);

afterAll(async () => {
  await cloud?.ecs.close();
  await Promise.all([podman?.stop(), cloud?.destroy()]);
}, 120_000);

function runInContainers(...flags) {
  cloud.startContainer = ({ env }) => {
    const variables = Object.entries(env).flatMap((pair) => ["--env", pair.join("=")]);
    // The host's network, only so that the stand-ins on loopback can be reached.
    const args = ["run", "--rm", "--pull=never", "--network=host", ...flags, ...variables, IMAGE];
    return spawn("podman", args, { env: podman.wholeEnv });
  };
}

/**
 * Looks inside its own container for what the supervisor holds, while checkpoints are being pushed.
 */
const agent = (result) => `
  if [ "$(jq -r .kind "$DOWNBEAT_BRIEF")" = judge ]; then
    echo '{"pass":true,"score":1,"summary":"Fine."}' > "$DOWNBEAT_RESULT"; exit
  fi
  found() { echo "$1" >> found; }
  id -un > user; grep NoNewPrivs /proc/self/status >> user; python3 --version >> user; node --version >> user; : > found
  grep -qa DOWNBEAT_CLAIM_TOKEN /proc/1/environ && found environment
  cat /work/supervisor/mirror.git/config > /dev/null && found files
  touch /opt/downbeat/runner.js && found code
  kill -0 1 && found signals
  grep -qsa "^sleep" /proc/[0-9]*/cmdline && found daemon
  ls /tmp/left /var/tmp/left /dev/shm/left 2> /dev/null | grep -q . && found leftovers
  echo x > /dev/stderr || found no-stderr
  end=$(($(date +%s) + 5))
  while [ "$(date +%s)" -lt $end ]; do
    date +%N > progress
    grep -qas 'REMOTE_PASSWORD=canar[y]' /proc/[0-9]*/environ /proc/[0-9]*/cmdline && found credential && break
  done
  grep -rqs 'canar[y]-git-token' /work /tmp && found stored-credential
  echo '${JSON.stringify({ summary: "Look around", ...result })}' > "$DOWNBEAT_RESULT"`;

async function lookAround(result) {
  const { remote, configure, start } = await joinOrg(cloud);
  const daemon = "(cd / && setsid sleep 600 >/dev/null 2>&1 &); sleep 1";
  await configure({
    engine: { command: ["sh", "-c", agent(result)] },
    setupCommand: `touch /tmp/left /var/tmp/left /dev/shm/left; ${daemon}`,
    testCommand: "sh test.sh",
    checkpointSeconds: 0.3,
  });
  return { remote, ...(await start("--assignee", "dev").ended) };
}

it("runs a goal's beats in the image, where untrusted code cannot get at the supervisor", {
  timeout: 300_000,
}, async () => {
  runInContainers();
  const { remote, code, json: goal, stderr } = await lookAround();
  expect(code, stderr).toBe(0);
  const read = (path) => remote.git("show", `refs/heads/${goal.branch}:${path}`);
  expect(read("user")).toMatch(/^agent\nNoNewPrivs:\t1\nPython 3.*\nv24\./);
  expect(read("found")).toBe("");
  expect(cloud.denied).toEqual([]);
});

it("installs a repository's Node with mise, in the image that it names, and caches that and setup's files for the agent", {
  timeout: 300_000,
}, async () => {
  runInContainers();
  const mirror = await serveNode("v18.1.0");
  const { project, remote, configure, start } = await joinOrg(cloud, { ".nvmrc": "18\n" });
  // A new file at the root would have setup run again.
  const work = `(node -v; grep '"version"' /opt/mise/node_modules/*/*/package.json) > README.md
    touch .venv/lib/mine && cat .venv/lib/place >> README.md
    echo '{"summary":"Use"}' > "$DOWNBEAT_RESULT"`;
  await configure({
    engine: { command: ["sh", "-c", work] },
    env: {
      MISE_NODE_MIRROR_URL: mirror.url,
      MISE_NODE_GPG_VERIFY: "false",
      MISE_DISABLE_BACKENDS: "conda",
    },
    setupCommand:
      "node install.js && cat test.sh > /dev/null && mkdir -p .venv/lib && pwd > .venv/lib/place",
    testCommand: "node test.js && test ! -e .venv/lib/mine",
  });
  await project.cli("repo", "set", remote.name, "--image=team/base:1");
  const earlier = cloud.ecs.tasks.length;
  const { code, json: goal, stderr } = await start("--assignee=dev", "--dod=tests").ended;
  await configure({ env: null });
  const { stdout: log } = await project.cli("logs", goal.id);

  expect(code, stderr + log).toBe(0);
  expect(log.match(/Setup did not run/g), log).toHaveLength(2);
  const used = remote.git("show", `refs/heads/${goal.branch}:README.md`);
  expect(used.split("\n")).toEqual([
    "v18.1.0",
    expect.stringContaining(`"${MISE_VERSION}"`),
    "/work/box/checkout",
  ]);
  expect(mirror.downloads).toHaveLength(1);
  const families = new Set(cloud.ecs.tasks.slice(earlier).map(({ family }) => family));
  expect([...families]).toEqual([expect.stringMatching(/runner-[0-9a-f]{8}$/)]);
  expect(cloud.denied).toEqual([]);
});

it("runs a local repository in its own image, or not at all", async () => {
  const project = await new Project().init({
    engine: { command: ["sh", "-c", `node -v > used; echo '{"summary":"A"}' > $DOWNBEAT_RESULT`] },
    testCommand: "test -d /opt/node/lib",
  });
  Object.assign(project.env, podman.env);
  await project.cli("repo", "set", "my repo", `--image=${BASE_IMAGE}`);
  expect((await project.cli("doctor")).stdout).toMatch(/failed +tools.*needs podman or docker/);

  await project.cli("config", "set", "sandbox.backend", "auto");
  const { branch } = await project.json("run", "Look", "--assignee=dev", "--dod=tests");
  expect(project.git("show", `${branch}:used`)).toMatch(/^v24\./);
});

it("would let it, without the other user", { timeout: 300_000 }, async () => {
  runInContainers("--env", 'DOWNBEAT_SANDBOX={ "backend": "none" }');
  // Its question stops the goal once it has looked.
  const { remote, json: goal, stderr } = await lookAround({ needsHuman: "Is that all?" });
  expect(goal?.hold?.detail, stderr).toContain("Is that all?");
  expect(
    remote.git("show", `refs/downbeat/${goal.id}/beats/${goal.id}_1:found`).split("\n"),
  ).toEqual(["environment", "files", "code", "signals", "daemon", "leftovers", "credential"]);
});

it.each([
  [
    "an image that has lost its other user",
    ["--unsetenv=DOWNBEAT_AGENT_UID"],
    [],
    "failed its preflight",
  ],
  ["low-trust work in an open network", [], ["--trust=low"], "needs a sealed network"],
])(
  "refuses %s, before any of its code runs",
  { timeout: 300_000 },
  async (_, podmanFlags, flags, cause) => {
    runInContainers(...podmanFlags);
    const { project, configure, start } = await joinOrg(cloud);
    await configure({ setupCommand: "echo it-$((6 * 7))", testCommand: "true" });
    const { code, json: goal } = await start("--assignee", "dev", ...flags).ended;
    expect([code, goal.hold]).toMatchObject([
      3,
      { reason: "sandbox", detail: expect.stringContaining(cause) },
    ]);
    expect((await project.cli("logs", goal.id)).stdout).not.toContain("it-42");
  },
);
