import { describe, expect, it } from "vitest";
import { createClient } from "../../shared/protocol/client.ts";
import { planned, testOrg } from "../support/test-org.ts";

const LAMBDA_REPLY_BYTES = 6_000_000;
const tasks = (count, more) => Array.from({ length: count }, (_, at) => planned(`t${at}`, more));
const refusal = (status, text) => ({ status, message: expect.stringContaining(text) });

describe.each([
  ["English", 'Say "so".\n'.repeat(100_000)],
  ["Japanese", `${"仕様\n".repeat(142_857)}.`],
])("a goal of 1 MB in %s", (_, intent) => {
  it("is whole in every brief, in a claim that Lambda can send", async () => {
    const org = await testOrg();
    const goal = await org.single({ intent });
    for (const kind of ["work", "verify"]) {
      const runner = await org.claim(kind);
      expect(runner.facts.goal.intent === intent).toBe(true);
      const envelope = JSON.stringify({ body: JSON.stringify(runner.claim) });
      expect(Buffer.byteLength(envelope)).toBeLessThan(LAMBDA_REPLY_BYTES);
      await runner.succeed();
    }
    await org.passAll();
    expect((await org.task(goal)).intent === intent).toBe(true);
  });

  it("is refused with one byte more, and nothing is stored", async () => {
    const org = await testOrg();
    await expect(org.submit({ intent: `${intent}.` })).rejects.toMatchObject(
      refusal(400, "over the limit of 1 MB"),
    );
    expect([await org.list("listGoals"), org.ports.blobs.all.size]).toEqual([[], 0]);
  });
});

it("refuses a body that never ends, once it is over 5 MB", async () => {
  const org = await testOrg();
  let sent = 0;
  const pull = (stream) => {
    stream.enqueue(new Uint8Array(1 << 16));
    sent += 1 << 16;
  };
  const request = { method: "POST", body: new ReadableStream({ pull }), duplex: "half" };
  const response = await org.app.request("/v1/tasks", request);
  expect([response.status, (await response.json()).detail]).toEqual([
    413,
    "The request is over the limit of 5 MB.",
  ]);
  expect(sent).toBeLessThan(6_000_000);
});

it("lets a goal follow 20 others, and no more", async () => {
  const org = await testOrg();
  const after = [];
  while (after.length < 21) after.push(await org.submit());
  await expect(org.submit({ after })).rejects.toMatchObject(refusal(400, "20 others at most"));
  expect((await org.task(await org.submit({ after: after.slice(1) }))).dependsOn).toHaveLength(20);
});

it("lets a task of the largest plan depend on all the others", async () => {
  const org = await testOrg({ limits: { planTasks: 50 } });
  const last = planned("last", { dependsOn: tasks(49).map(({ label }) => label) });
  const goal = await org.task(await org.plan([...tasks(49), last]));
  expect(goal.tasks.at(-1).dependsOn).toHaveLength(49);
});

it("sends back the plan that would take a goal past 500 tasks", async () => {
  const org = await testOrg({ limits: { planTasks: 50 } });
  await org.hire("mid", "manager", { reportsTo: "lead" });
  await org.hire("eve", "engineer", { reportsTo: "mid" });
  await org.plan(tasks(10, { assignee: "mid" }));
  const answer = (runner, count) =>
    runner.report({ kind: "planned", result: { tasks: tasks(count), scenarios: [] } });
  for (let plans = 0; plans < 10; plans++) await answer(await org.claim("plan"), 50);
  const again = await org.claim("plan");
  expect(again.facts.notes).toEqual([
    expect.stringContaining("it has 50 tasks, and a goal's limit of 500 leaves room for 38"),
  ]);
  await answer(again, 38);
  expect((await org.task(again.facts.task.id)).tasks).toHaveLength(38);
});

it.each([
  ["planTasks", 50],
  ["depth", 5],
])("refuses to set limits.%s past %i", async (name, most) => {
  await expect(testOrg({ limits: { [name]: most + 1 } })).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(new RegExp(`limits.${name}.*${most}`)),
  });
});

describe("the rate of requests", () => {
  it("has no limit in the API itself", async () => {
    const org = await testOrg();
    const replies = await Promise.all(Array.from({ length: 500 }, () => org.api.status({})));
    expect(replies).toHaveLength(500);
  });

  it.each([
    [429, "Too Many Requests", "too many requests", true],
    [413, "Request Entity Too Large", "over the limit of 5 MB", false],
  ])(
    "is explained, as is size, when AWS answers %i",
    async (status, message, text, isTransient) => {
      const fetch = () => Response.json({ message }, { status });
      const api = createClient({ url: "http://127.0.0.1", token: "dummy", fetch });
      await expect(api.status({})).rejects.toMatchObject({ ...refusal(status, text), isTransient });
    },
  );
});
