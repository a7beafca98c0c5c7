import { createHash, createHmac } from "node:crypto";
import { SignatureV4 } from "@smithy/signature-v4";
import { expect, it } from "vitest";
import { createGateway } from "../../functions/gateway/app.ts";
import { tariffFor } from "../../functions/gateway/pricing.ts";
import { Config } from "../../shared/protocol/config.ts";
import { providerRoot } from "../../shared/protocol/provider.ts";
import { httpServer, sendJson } from "../support/http.ts";
import { testOrg } from "../support/test-org.ts";

const credentials = {
  accessKeyId: "dummy",
  secretAccessKey: "dummy-secret",
  sessionToken: "dummy-session",
};

class Sha256 {
  constructor(key) {
    this.hash = key ? createHmac("sha256", key) : createHash("sha256");
  }
  update(data) {
    this.hash.update(data);
  }
  async digest() {
    return this.hash.digest();
  }
}

/** The header that AWS's own signer gives for a request as it arrived. */
async function expectedAuthorization({ url, headers, text }, region) {
  const names = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1].split(";");
  const request = {
    method: "POST",
    path: url,
    body: text,
    headers: Object.fromEntries(names.map((name) => [name, headers[name]])),
  };
  const signingDate = new Date(
    headers["x-amz-date"].replace(/(....)(..)(..)T(..)(..)/, "$1-$2-$3T$4:$5:"),
  );
  const signer = new SignatureV4({
    service: "bedrock",
    region,
    credentials,
    sha256: Sha256,
    applyChecksum: false,
  });
  return (await signer.sign(request, { signingDate })).headers.authorization;
}

async function callBedrock(path, provider, aws, answer = [{ content: [], choices: [] }]) {
  const bedrock = await httpServer((_, response) => sendJson(response, ...answer));
  const org = await testOrg({ provider: { api: "bedrock", baseUrl: bedrock.url, ...provider } });
  const goal = await org.single();
  const runner = await org.claim("work");
  const body = JSON.stringify({
    model: runner.facts.model,
    messages: [{ role: "user", content: "naïve 🎼" }],
  });
  const gateway = createGateway({
    ports: org.ports,
    aws,
    onError: (error) => org.errors.push(error),
  });
  const reply = await gateway.request(path, {
    method: "POST",
    body,
    headers: { "x-api-key": runner.claim.model.token },
  });
  return { reply, request: bedrock.requests[0], runner, org, goal };
}

it.each([
  ["/v1/messages", {}, "anthropic", "eu-west-1"],
  ["/v1/chat/completions", { protocol: "openai", region: "us-west-2" }, "openai", "us-west-2"],
])(
  "signs %s with its own role, as AWS would check it",
  async (path, provider, protocol, region) => {
    const { reply, request, runner } = await callBedrock(path, provider, {
      region: "eu-west-1",
      credentials: async () => credentials,
    });
    expect([reply.status, request.url, runner.facts.api]).toEqual([
      200,
      `/${protocol}${path}`,
      protocol,
    ]);
    expect(request.headers.authorization).toBe(await expectedAuthorization(request, region));
    expect(request.headers["x-api-key"]).toBeUndefined();
  },
);

it.each([
  ["eu-west-1", "eu.anthropic.claude-sonnet-5-5"],
  ["ap-southeast-2", "au.anthropic.claude-sonnet-5-5"],
  ["sa-east-1", "list-inference-profiles"],
])("names the profile to use in %s, under a policy that denies Regions", async (region, advice) => {
  const message =
    "User: arn:aws:sts::1:assumed-role/gateway is not authorized to perform: bedrock:InvokeModel " +
    "on resource: arn:aws:bedrock:::foundation-model/x with an explicit deny in a service control policy";
  const aws = { region, credentials: async () => credentials };
  const { reply, runner, org, goal } = await callBedrock("/v1/messages", {}, aws, [
    { message },
    403,
  ]);
  // `doctor` shows what its trial's call was answered.
  expect((await reply.json()).error.message).toContain(advice);
  await runner.report({ kind: "failed", reason: "It was refused." });
  expect((await org.task(goal)).hold.detail).toContain(advice);
});

it("tells the provider which goal's trace a call is in", async () => {
  const aws = { region: "eu-west-1", credentials: async () => credentials };
  const { request, org, goal } = await callBedrock("/v1/messages", {}, aws);
  const { traceId } = await org.task(goal);
  expect(request.headers.traceparent).toMatch(new RegExp(`^00-${traceId}-[0-9a-f]{16}-01$`));
});

it("holds the task when there are no AWS credentials", async () => {
  const { runner, org, goal } = await callBedrock(
    "/v1/messages",
    {},
    { credentials: () => Promise.reject(new Error("none found")) },
  );
  await runner.report({ kind: "failed", reason: "401" });
  expect(await org.task(goal)).toMatchObject({
    spentUsd: 0,
    hold: { reason: "provider", detail: expect.stringContaining("no AWS credentials") },
  });
});

it("uses Bedrock's own addresses and prices, which are higher for a regional profile", () => {
  const config = Config.parse({ provider: { api: "bedrock" } });
  const input = (profile) =>
    tariffFor(config, `${profile}.anthropic.claude-sonnet-5-5`, Date.UTC(2026, 11, 25))(0).input;
  expect([input("global"), input("us")]).toEqual([2, 2.2]);
  expect(providerRoot(config, "anthropic", "eu-west-1")).toBe(
    "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic/v1",
  );
});
