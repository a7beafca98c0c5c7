import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { EXIT_NOT_MINE } from "../../shared/protocol/runner.ts";
import { Cloud } from "../support/aws/cloud.ts";
import { sqsEvent } from "../support/aws/fronts.ts";
import { restApi } from "../support/aws/rest-api.ts";
import { resourcesOf } from "../support/aws/synth.ts";
import { joinOrg } from "../support/aws/team.ts";
import { resolveTemplate } from "../support/aws/template.ts";
import { appWith, VARIANTS } from "../support/aws/variants.ts";
import { until } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";

let cloud;
beforeAll(async () => {
  cloud = await Cloud.deploy({ network: "open" });
}, 180_000);
afterAll(() => cloud?.destroy());

beforeEach(() => {
  for (const { logs } of Object.values(cloud.functions)) logs.length = 0;
});

const batch = (...bodies) =>
  sqsEvent(
    bodies.map((Body, at) => ({ MessageId: `m${at}`, Body })),
    "arn:aws:sqs:us-east-1:1:q",
  );
const messagesOf = (name) =>
  cloud.functions[name].logs.map((line) => JSON.parse(line).message).filter(Boolean);
const expectOneLine = (name, text) =>
  expect.poll(() => messagesOf(name)).toEqual([expect.stringContaining(text)]);

/** A goal whose hints are lost, so that it moves only when the test says so. */
async function quietGoal() {
  const { project, remote, configure } = await joinOrg(cloud);
  await configure({ ...project.scripted({ work: { goal: "touch new" } }), setupCommand: "" });
  cloud.deliveries = 0;
  const { id } = await project.json(
    "submit",
    "Build it",
    "--assignee",
    "dev",
    "--repo",
    remote.name,
  );
  onTestFinished(async () => {
    cloud.deliveries = 1;
    await project.cli("cancel", id);
  });
  return { project, id, hint: JSON.stringify({ kind: "dispatch", goal: id }) };
}

it("the API's function serves the dashboard, compressed", async () => {
  const page = await fetch(`${cloud.api.url}/goals`);
  expect(page.headers.get("content-security-policy")).toContain("script-src 'self'");
  const script = await fetch(cloud.api.url + /\/assets\/[^"]+\.js/.exec(await page.text())[0]);
  expect(script.headers.get("content-encoding")).toBe("gzip");
  expect(await script.text()).toContain("Needs a person");
});

it("serves the API, the dashboard and the webhook through the REST API that a web ACL guards", async () => {
  const { app } = appWith(tempDir(), VARIANTS.governed);
  const template = resolveTemplate(app.synth({ skipValidation: true }).stacks[0].template);
  const [{ id }] = resourcesOf(template, "ApiGateway::RestApi");
  const front = await restApi({
    template: () => template,
    id,
    base: "",
    byArn: (arn) => cloud.byArn(arn),
  });
  onTestFinished(front.close);

  const page = await (await fetch(`${front.url}/`)).text();
  const requests = [
    [/\/assets\/[^"]+\.js/.exec(page)[0]],
    ["/health"],
    ["/webhooks/github", { method: "POST", body: "{}" }],
  ];
  const answersOf = ({ url }) =>
    Promise.all(
      requests.map(async ([path, options]) => {
        const reply = await fetch(url + path, options);
        return [reply.status, await reply.text()];
      }),
    );
  const answers = await answersOf(front);
  expect(answers).toEqual(await answersOf(cloud.api));
  expect(answers.map(([status]) => status < 400)).toEqual([true, true, false]);
});

describe("one clear log line, and no other work blocked, for", () => {
  it.each([
    [
      "task-state",
      { "detail-type": "ECS Container Instance State Change", detail: {} },
      "unknown ECS event",
    ],
    [
      "task-state",
      {
        "detail-type": "ECS Task State Change",
        detail: { lastStatus: "STOPPED", startedBy: "somebody" },
      },
      "unknown ECS event",
    ],
    ["task-state", null, "unknown ECS event"],
    ["routine", { hello: 1 }, "unknown Scheduler event"],
  ])("an event that %s does not know (%#)", async (name, event, text) => {
    expect(await cloud.functions[name].invoke(event)).toEqual({});
    await expectOneLine(name, text);
  });

  it.each([
    ["api", "DOWNBEAT_BUCKET", () => fetch(`${cloud.api.url}/health`)],
    [
      "gateway",
      "DOWNBEAT_TABLE",
      () =>
        fetch(`${cloud.gateway.url}/prod/v1/messages`, { method: "POST" }).then((reply) =>
          reply.text(),
        ),
    ],
    ["dispatcher", "DOWNBEAT_FLEET", (lambda) => lambda.invoke(batch("{}"))],
    ["heartbeat", "DOWNBEAT_TIMER_ROLE", () => cloud.heartbeat()],
    ["routine", "DOWNBEAT_QUEUE_URL", (lambda) => lambda.invoke({ kind: "owed", id: "x" })],
  ])("%s without %s", async (name, variable, call) => {
    const lambda = cloud.functions[name];
    const { env } = lambda;
    lambda.recycle();
    lambda.env = { ...env, [variable]: undefined };
    await call(lambda);
    lambda.env = env;
    lambda.recycle();
    await expectOneLine(name, `${variable} is not set`);
    expect((await fetch(`${cloud.api.url}/health`)).status).toBe(200);
  });
});

it("fails only the message whose grant is taken away, and takes it later behind a malformed one", async () => {
  const { project, id, hint } = await quietGoal();
  const statement = cloud
    .statements("dispatcher")
    .find(({ Action }) => Action.includes("dynamodb:PutItem"));
  const { Action } = statement;
  expect(cloud.denied).toEqual([]);
  statement.Action = Action.filter((action) => action !== "dynamodb:PutItem");
  const { result } = await cloud.functions.dispatcher.invoke(
    batch('{"kind":"owed","id":"none"}', hint),
  );
  statement.Action = Action;

  expect(result).toEqual({ batchItemFailures: [{ itemIdentifier: "m1" }] });
  expect(cloud.denied.splice(0)).toContainEqual(
    expect.stringMatching(/^dispatcher dynamodb:PutItem /),
  );
  await until(() =>
    cloud.functions.dispatcher.logs.some((line) => JSON.parse(line).MessagesFailed === 1),
  );

  const { dispatcher } = cloud.functions;
  dispatcher.logs.length = 0;
  const again = await dispatcher.invoke(batch("{not json", hint));
  expect(again.result).toEqual({ batchItemFailures: [] });
  await expect
    .poll(() => messagesOf("dispatcher"))
    .toEqual([expect.stringContaining("malformed queue message"), "Queue message: dispatch"]);
  expect((await project.json("status")).running).toMatchObject([{ task: `${id}-0` }]);
});

it("fails, for the alarm, when the egress proxy stops unasked", async () => {
  const stopped = (stopCode) =>
    cloud.functions["task-state"].invoke({
      "detail-type": "ECS Task State Change",
      detail: {
        taskArn: "arn",
        lastStatus: "STOPPED",
        startedBy: "egress-proxy",
        stopCode,
        stoppedReason: "No image",
      },
    });
  expect([await stopped("UserInitiated"), await stopped("TaskFailedToStart")]).toEqual([
    {},
    { error: expect.stringContaining("No image") },
  ]);
});

it("tells how a runner ended by its own container, and not by GuardDuty's", async () => {
  const stopped = async (startedBy, sidecar, own) => {
    const containers = [
      { name: "aws-guardduty-agent-AbCdEf", exitCode: sidecar },
      { name: "downbeat", exitCode: own },
    ];
    cloud.used.clear();
    await cloud.functions["task-state"].invoke({
      "detail-type": "ECS Task State Change",
      detail: { taskArn: "arn", lastStatus: "STOPPED", startedBy, containers },
    });
    return cloud.used.has("task-state sqs:SendMessage");
  };
  expect([
    await stopped("g1_1", 0, EXIT_NOT_MINE),
    await stopped("g1_2", EXIT_NOT_MINE, 137),
  ]).toEqual([false, true]);
  await expect.poll(() => cloud.functions["task-state"].logs.join()).toMatch(/g1_2.*exit code 137/);
});

it("uses no attempt while the gateway itself is down", async () => {
  const { project, remote, configure } = await joinOrg(cloud);
  await configure({
    engine: "builtin",
    setupCommand: "",
    testCommand: "true",
    limits: { faults: 1 },
  });
  const { gateway } = cloud.functions;
  const { invoke } = gateway;
  let refusals = 0;
  gateway.invoke = async () => {
    refusals++;
    return { error: "Rate exceeded" };
  };
  const line = ["run", "Build it", "--repo", remote.name];
  const goal = await project.json(...line, "--assignee=dev", "--dod=command: true");
  gateway.invoke = invoke;
  expect(refusals).toBeGreaterThan(0);
  expect(goal).toMatchObject({ status: "held", attempts: 1, hold: { reason: "faults" } });
  await project.cli("cancel", goal.id);
});

it("takes no token but a real one, and no repository on a path", async () => {
  const { project } = await joinOrg(cloud);
  const wrong = await project.run(["login", cloud.api.url], { input: "guess" });
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("unknown or revoked")]);
  expect((await project.cli("repo", "add", ".")).stderr).toContain("only by its https:// address");
  await project.cli("logout");
  expect((await project.cli("status")).stderr).toContain("no Downbeat org");
});
