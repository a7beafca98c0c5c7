import { once } from "node:events";
import { createServer } from "node:http";
import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { checkProvider } from "../../cli/doctor/provider.ts";
import { awsThroughProxy } from "../../shared/aws/proxy.ts";
import { httpsGitHost } from "../../shared/git/https-host.ts";
import { octokitGitHub } from "../../shared/github/octokit.ts";
import { fetchOwnServer } from "../../shared/http/proxy.ts";
import { httpWebhooks } from "../../shared/http/webhooks.ts";
import { Config } from "../../shared/protocol/config.ts";
import { gatewayOn, PROTOCOLS } from "../support/gateway.ts";
import { httpServer, sendJson } from "../support/http.ts";

afterEach(() => vi.unstubAllEnvs());

/** The proxy answers for itself, so each of the two has only the calls that went to it. */
async function behindProxy(body = {}) {
  const answer = (_, response) => sendJson(response, body);
  const [proxy, server] = [await httpServer(answer), await httpServer(answer)];
  vi.stubEnv("http_proxy", proxy.url.replace("http://", ""));
  vi.stubEnv("no_proxy", "elsewhere.test");
  return { proxy, server, counts: () => [proxy.requests.length, server.requests.length] };
}

it.each([
  ["a webhook", (url) => httpWebhooks.post(url, {})],
  ["a git host", (url) => httpsGitHost.branch({ url })],
  [
    "GitHub",
    (apiUrl) =>
      octokitGitHub({ now: Date.now })
        .repository({ apiUrl, as: { token: "dummy" } }, "acme/shop")
        .isPrivate(),
  ],
  [
    "AWS",
    async (endpoint) => {
      const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
      const settings = { endpoint, credentials, region: "us-east-1", ...(await awsThroughProxy()) };
      await new SecretsManagerClient(settings).send(new GetSecretValueCommand({ SecretId: "a" }));
    },
  ],
])("calls %s through the proxy, unless NO_PROXY has it", async (_, call) => {
  const { server, counts } = await behindProxy();
  await call(server.url);
  expect(counts()).toEqual([1, 0]);
  vi.stubEnv("no_proxy", "elsewhere.test, 127.0.0.1");
  await call(server.url);
  expect(counts()).toEqual([1, 1]);
});

it("calls a model through the proxy, and charges nothing if the proxy refuses a tunnel", async () => {
  const { proxy } = await behindProxy(PROTOCOLS.anthropic.body(10));
  const { org, call, provider, spent } = await gatewayOn("anthropic", () => undefined);
  expect((await call()).status).toBe(200);
  expect([proxy.requests[0].url, provider.requests]).toEqual([`${provider.url}/v1/messages`, []]);

  const before = await spent();
  const refusing = createServer().on("connect", (_, socket) =>
    socket.end("HTTP/1.1 407 No\r\n\r\n"),
  );
  await once(refusing.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => refusing.close());
  vi.stubEnv("https_proxy", `http://127.0.0.1:${refusing.address().port}`);
  await org.api.patchConfig({ body: { provider: { baseUrl: "https://model.test" } } });
  expect([(await call()).text, await spent()]).toEqual([expect.stringContaining("407"), before]);
});

it("does not let a reply from another machine make itself free", async () => {
  await behindProxy({ ...PROTOCOLS.openai.body(10), timings: { predicted_per_second: 9.5 } });
  const { call, spent } = await gatewayOn("openai", () => undefined, {
    provider: { api: "compatible", baseUrl: "http://model.test/v1" },
    models: { balanced: "gpt-5.2" },
  });
  await call();
  expect(await spent()).toBeGreaterThan(0);
});

it("calls an org directly on this machine, and through the proxy elsewhere", async () => {
  const { server, counts } = await behindProxy();
  await fetchOwnServer(server.url);
  await fetchOwnServer("http://org.test/");
  expect(counts()).toEqual([1, 1]);
});

it("has the doctor suspect the proxy of a call that went to it", async () => {
  const { proxy, server } = await behindProxy();
  proxy.close();
  server.close();
  const detailAt = async (api) =>
    (await checkProvider(Config.parse({ provider: { api, baseUrl: server.url } }), {})).detail;
  expect(await detailAt("compatible")).toContain("Check HTTPS_PROXY");
  expect(await detailAt("llama.cpp")).toMatch(/ECONNREFUSED \S+ Check provider.baseUrl/);
});
