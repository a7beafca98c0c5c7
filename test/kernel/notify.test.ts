import { describe, expect, it } from "vitest";
import { httpWebhooks } from "../../shared/http/webhooks.ts";
import { httpServer, listen } from "../support/http.ts";
import { spend } from "../support/money.ts";
import { testOrg } from "../support/test-org.ts";
import { messagesOf, recordWrites } from "../support/timeline.ts";

const PATH = "/services/T000/B000/known-only-to-the-secret";

/** An org that posts over real HTTP to a webhook, whose address is a secret. */
async function notifying(answer = (_, response) => response.end("ok")) {
  const hook = await httpServer(answer);
  const org = await testOrg();
  org.ports.webhooks = httpWebhooks;
  const written = recordWrites(org);
  await org.api.putSecret({ params: { name: "HOOK" }, body: { value: hook.url + PATH } });
  await org.api.patchConfig({ body: { notify: "ref:secret/HOOK" } });
  return { org, hook, written, texts: () => hook.requests.map(({ body }) => body.text) };
}

async function waitOutRetries(org) {
  for (let tries = 0; tries < 15; tries++) await org.wait(300);
}

it("posts a warning, a hold and the goal's end, once each, in the form that Slack takes", async () => {
  const { org, hook, written, texts } = await notifying();
  const goal = await org.single({ budgetUsd: 1 });
  const runner = await org.claim("work");
  await spend(org, runner, 0.9);
  await spend(org, runner, 0.5);
  await runner.report({ kind: "failed", reason: "402" });
  await org.steer("raiseBudget", goal, { usd: 5 });
  await org.passAll();
  await waitOutRetries(org);
  await org.expectNothingLeft();

  expect(texts().join("\n").split("\n")).toEqual([
    expect.stringMatching(/^Warning: The goal has spent \$0.90 of \$1.00/),
    expect.stringContaining(`Goal ${goal} (Build it) is held: The goal reached its cap`),
    `Next: downbeat budget raise ${goal} 3`,
    expect.stringContaining(`Goal ${goal} (Build it) ended as done`),
  ]);
  expect(hook.requests[0]).toMatchObject({
    url: PATH,
    headers: { "content-type": "application/json" },
  });
  expect(written()).toContain("ref:secret/HOOK");
  expect(written()).not.toContain(PATH);
});

it("keeps a person's text from pinging a channel or disguising a link", async () => {
  const { org, hook } = await notifying();
  await org.steer("cancel", await org.submit({ intent: '<!channel> <http://a|b> & "*c*"' }));
  expect(hook.requests.map(({ body }) => body)).toMatchObject([
    {
      text: expect.stringContaining('(&lt;!channel&gt; &lt;http://a|b&gt; &amp; "*c*")'),
      mrkdwn: false,
    },
  ]);
});

it("tries again until the webhook takes it, also when every hint is lost", async () => {
  const statuses = [500, 429, 200];
  const { org, texts } = await notifying((_, reply) => reply.writeHead(statuses.shift()).end());
  org.ports.queue.send = async () => {};
  await org.steer("cancel", await org.submit());
  for (let minute = 0; minute < 6; minute++) {
    await Promise.all([org.tick(), org.tick()]);
    await org.wait(60);
  }
  expect(texts()).toEqual(Array(3).fill(expect.stringContaining("ended as cancelled")));
  expect(await messagesOf(org, "notify.failed")).toEqual([]);
});

describe("gives up in the end, and says so without the address, when", () => {
  it.each([
    ["the webhook refuses", async () => {}, "answered 404"],
    [
      "nothing listens",
      async ({ secrets }) => {
        const gone = await listen(() => {});
        gone.close();
        await secrets.put("HOOK", gone.url + PATH);
      },
      "ECONNREFUSED",
    ],
    ["the secret is no address", ({ secrets }) => secrets.put("HOOK", PATH), "cannot be reached"],
    ["the secret is gone", ({ secrets }) => secrets.remove("HOOK"), "downbeat secret set HOOK"],
    [
      "the secret cannot be read",
      ({ secrets }) => {
        secrets.resolve = () => Promise.reject(new Error("Access denied"));
      },
      "Access denied",
    ],
  ])("%s", async (_, breakIt, cause) => {
    const { org, written } = await notifying((_, response) => response.writeHead(404).end());
    await breakIt(org.ports);
    await org.steer("cancel", await org.submit());
    await waitOutRetries(org);
    expect(await messagesOf(org, "notify.failed")).toEqual([expect.stringContaining(cause)]);
    expect(org.ports.queue.messages).toEqual([]);
    expect(written()).not.toContain(PATH);
  });
});

it("follows no redirect", async () => {
  const other = await httpServer((_, response) => response.end());
  const { org, hook } = await notifying((_, response) =>
    response.writeHead(307, { location: other.url }).end(),
  );
  await org.steer("cancel", await org.submit());
  expect([hook.requests.length, other.requests.length]).toEqual([1, 0]);
});

it("refuses to store a Slack address, which is a secret", async () => {
  const org = await testOrg();
  const url = `https://hooks.slack.com${PATH}`;
  for (const notify of [url, { url }]) {
    await expect(org.api.patchConfig({ body: { notify } })).rejects.toThrow("looks like a secret");
  }
});
