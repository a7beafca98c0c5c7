import { describe, expect, it } from "vitest";
import { readAll } from "../../shared/protocol/client.ts";
import { ROUTES } from "../../shared/protocol/routes.ts";
import { png } from "../support/png.ts";
import { testOrg } from "../support/test-org.ts";

function send(org, method, path, { token = "owner-token", body, headers } = {}) {
  const authorization = token ? { authorization: `Bearer ${token}` } : {};
  return org.app.request(path, {
    method: method.toUpperCase(),
    body,
    headers: { ...authorization, ...headers },
  });
}

it("creates a task with 201, and honours Idempotency-Key", async () => {
  const org = await testOrg();
  const request = { body: '{"intent":"Add a flag"}', headers: { "Idempotency-Key": "k" } };
  const [first, second] = [
    await send(org, "post", "/v1/tasks", request),
    await send(org, "post", "/v1/tasks", request),
  ];
  const task = await first.json();
  expect([first.status, (await second.json()).id]).toEqual([201, task.id]);
  expect(task).toMatchObject({
    intent: "Add a flag",
    status: "ready",
    assignee: "lead",
    spentUsd: 0,
    tasks: [],
  });
});

it("keeps a long goal whole", async () => {
  const org = await testOrg();
  const intent = `${"🎼 note\r\n".repeat(60_000)}end`;
  expect((await org.task(await org.submit({ intent }))).intent).toBe(intent);
  expect((await org.claim("plan")).facts.goal.intent).toBe(intent);
});

it("gives a picture back whole, and takes none of its base64 for a secret", async () => {
  const org = await testOrg();
  const data = `${png(4, 3).toString("base64")}+AKIA${"Q7XJ".repeat(4)}+AA`;
  const goal = await org.submit({ intent: "Match it", attachments: [{ name: "a.png", data }] });
  const [{ id }] = (await org.task(goal)).attachments;

  const read = (of) => send(org, "get", `/v1/goals/${of}/pictures/${id}`);
  expect(await (await read(goal)).json()).toEqual({ data });
  expect((await read(await org.submit({ intent: "Another" }))).status).toBe(404);
});

const attaching = (data) => JSON.stringify({ intent: "x", attachments: [{ name: "a", data }] });

it.each([
  ["post", "/v1/tasks", attaching("data:image/png;base64,AAAA"), 400, "a is not base64"],
  ["post", "/v1/tasks", attaching(""), 400, "a is not a PNG"],
  ["post", "/v1/tasks", "{", 400, "not valid JSON"],
  ["post", "/v1/tasks", "null", 400, "expected object"],
  ["post", "/v1/tasks", '{"intent":" \\n"}', 400, "the goal is empty"],
  ["post", "/v1/tasks", '{"intent":"x","asignee":"dev"}', 400, 'did you mean "assignee"'],
  ["post", "/v1/tasks", '{"intent":"x","assignee":"bob"}', 400, "Choose one of: dev, lead"],
  ["post", "/v1/tasks", '{"intent":"x","assignee":"critic"}', 400, "is a reviewer"],
  ["post", "/v1/tasks", '{"intent":"x","base":"nope"}', 400, 'no commit called "nope"'],
  ["post", "/v1/tasks", '{"intent":"x","repo":"nope"}', 400, 'Unknown repository "nope"'],
  ["post", "/v1/tasks", '{"intent":"x","budgetUsd":-1}', 400, "budgetUsd"],
  ["get", "/v1/tasks/nope", undefined, 404, 'no task "nope"'],
  ["get", "/v1/tasks/-1_%00", undefined, 404, "no task"],
  ["get", "/v1/beats/..%2F..%2Fx/log", undefined, 404, "no beat"],
  ["get", "/v1/events?limit=0", undefined, 400, "limit"],
  ["put", "/v1/repos", '{"name":"a\\u0000b","url":"/a"}', 400, "control character"],
  ["post", "/v1/tokens", '{"name":"\\ud800","scope":"admin"}', 400, "no character"],
  ["patch", "/v1/config", `{"env":${"[".repeat(200)}${"]".repeat(200)}}`, 400, "200 deep"],
  ["get", "/v2", undefined, 404, "No such route"],
  [
    "patch",
    "/v1/config",
    '{"limits":{"atempts":2}}',
    400,
    'limits: unknown key "atempts" (did you mean "attempts"?)',
  ],
  ["patch", "/v1/config", '{"provider":{"key":"sk-raw"}}', 400, "never the secret itself"],
  ["patch", "/v1/config", '{"testCommand":"npm\\u00a0test"}', 400, "no-break space"],
  ["patch", "/v1/config", '{"landing":"squash"}', 400, '"branch"|"merge"'],
])("answers %s %s %s with a problem document", async (method, path, body, status, detail) => {
  const org = await testOrg();
  const response = await send(org, method, path, { body });
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  expect([response.status, await response.json()]).toMatchObject([
    status,
    { status, detail: expect.stringContaining(detail) },
  ]);
  expect((await org.api.listGoals({ query: {} })).items).toEqual([]);
});

it("refuses a body over its limit", async () => {
  const org = await testOrg();
  expect((await send(org, "post", "/v1/tasks", { body: "x".repeat(6e6) })).status).toBe(413);
});

describe("tokens", () => {
  it("are stored hashed, and name their person in what they do", async () => {
    const org = await testOrg();
    const { token } = await org.api.createToken({ body: { name: "pat", scope: "operator" } });
    const rows = await org.ports.store.query({ pk: "tokens", prefix: "token#", limit: 9 });
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain(token.slice(-20));
    const task = await org.client(token).cancel({ params: { id: await org.submit() } });
    expect(task.reason).toBe("cancelled by pat");
  });
});

it("serves its health and a description of every route, without a token", async () => {
  const org = await testOrg();
  expect((await send(org, "get", "/health", { token: "" })).status).toBe(200);
  const document = await (await send(org, "get", "/v1/openapi.json", { token: "" })).json();
  for (const [operationId, { method, path }] of Object.entries(ROUTES)) {
    expect(document.paths[path][method]).toMatchObject({ operationId });
  }
  expect(document.components.schemas.Problem.required).toContain("detail");
});

it("merges settings, restores a default with null, and carries no key to another provider", async () => {
  const provider = { api: "anthropic", baseUrl: "http://127.0.0.1:1", key: "ref:env/ONE" };
  const org = await testOrg({ concurrency: 5, limits: { attempts: 1 }, provider });
  await expect(org.api.patchConfig({ body: { provider: { api: "openai" } } })).rejects.toThrow(
    "provider.baseUrl was set",
  );
  const body = {
    concurrency: null,
    limits: { rounds: 1 },
    provider: { api: "openai", baseUrl: null },
  };
  const { settings, effective } = await org.api.patchConfig({ body });
  expect(settings).toEqual({ limits: { attempts: 1, rounds: 1 }, provider: { api: "openai" } });
  expect(effective.concurrency).toBe(3);
});

it.each([
  [{ baseUrl: "http://127.0.0.1:1" }, undefined],
  [
    { baseUrl: "http://127.0.0.1:1", key: "ref:env/ANTHROPIC_API_KEY" },
    "ref:env/ANTHROPIC_API_KEY",
  ],
  [{ baseUrl: "https://api.anthropic.com" }, "ref:env/ANTHROPIC_API_KEY"],
])("after the change %j, has of the key that `init` chose %s", async (provider, key) => {
  const org = await testOrg({ provider: { api: "anthropic", key: "ref:env/ANTHROPIC_API_KEY" } });
  const { effective } = await org.api.patchConfig({ body: { provider } });
  expect(effective.provider.key).toBe(key);
});

describe("lists", () => {
  it("page by cursor", async () => {
    const org = await testOrg({}, {});
    const goals = [];
    for (let count = 0; count < 5; count++) {
      org.ports.clock.advance(1);
      goals.push(await org.submit());
      await org.pass("baseline");
    }
    const ids = async (route) =>
      (await readAll((cursor) => org.api[route]({ query: { cursor, limit: 2 } }))).map(
        ({ id }) => id,
      );
    expect(await ids("stuck")).toEqual(goals);
    expect(await ids("listGoals")).toEqual(goals.toReversed());
  });

  async function readEvents(org, query) {
    const items = [];
    for (let { cursor } = query; ; ) {
      const page = await org.api.events({ query: { ...query, cursor, limit: 3 } });
      items.push(...page.items);
      cursor = page.cursor;
      if (!page.more) return { items, cursor };
    }
  }

  it("give a goal's events in order and once", async () => {
    const org = await testOrg();
    const goal = await org.single();
    const early = await readEvents(org, { goal });
    await org.passAll();
    const late = await readEvents(org, { goal, cursor: early.cursor });
    expect(
      [...early.items, ...late.items]
        .map(({ type }) => type)
        .filter((type) => type !== "beat.started"),
    ).toEqual([
      "goal.submitted",
      "baseline.passed",
      "work.finished",
      "work.verified",
      "goal.published",
      "task.done",
    ]);
  });

  it("give the org's events at least once, even one that appears behind the cursor", async () => {
    const org = await testOrg();
    await org.submit();
    const first = await readEvents(org, {});
    org.ports.clock.advance(-30_000);
    const late = await org.submit();
    org.ports.clock.advance(600_000);
    const second = await readEvents(org, { cursor: first.cursor });
    expect(second.items).toContainEqual(
      expect.objectContaining({ goal: late, type: "goal.submitted" }),
    );
    expect((await readEvents(org, { cursor: second.cursor })).items).toEqual([]);
  });
});
