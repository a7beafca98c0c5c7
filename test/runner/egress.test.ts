import { execFile } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { promisify } from "node:util";
import { fetch, ProxyAgent } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { issuePasses } from "../../functions/api/passes.ts";
import { mayConnectTo } from "../../runner-image/egress/addresses.ts";
import { localNetwork } from "../../runner-image/egress/local.ts";
import { directRoute, startProxy } from "../../runner-image/egress/proxy.ts";
import { sealedNetwork } from "../../runner-image/egress/sealed.ts";
import { PassIssuer, readPass } from "../../shared/protocol/egress-pass.ts";
import { hostOf, isListed } from "../../shared/protocol/hosts.ts";
import { serveRemote } from "../support/git-server.ts";
import { httpServer, sendEvents } from "../support/http.ts";
import { Project } from "../support/project.ts";

const issuer = new PassIssuer("seed");
const soon = () => Date.now() + 60_000;
const answering = () => httpServer((_, response) => response.end("hello"));

/** Every name resolves to loopback. */
async function openProxy() {
  const asked = [];
  const resolve = async (name) => asked.push(name) && ["127.0.0.1"];
  const server = await startProxy({
    host: "127.0.0.1",
    port: 0,
    hostsOf: (pass) => readPass(pass, issuer.publicKey),
    route: directRoute(resolve),
    onRefusal: () => "Refused.",
  });
  onTestFinished(() => server.close(true));
  return { address: `127.0.0.1:${server.port}`, asked };
}

it.each([
  ["example.com", 443, true],
  ["EXAMPLE.com.", 80, true],
  ["example.com", 22, false],
  ["a.example.com", 443, false],
  ["a.b.example.org", 443, true],
  ["example.org", 443, false],
  ["badexample.org", 443, false],
  ["example.net", 8443, true],
  ["example.net", 443, false],
])("matches %s:%i against a list of hosts: %s", (host, port, expected) => {
  expect(isListed(["example.com", "*.example.org", "example.net:8443"], host, port)).toBe(expected);
});

it.each([
  ["93.184.216.34", true],
  ["10.0.0.7", true],
  ["10.0.0.8", false],
  ["127.0.0.1", false],
  ["0.0.0.0", false],
  ["100.64.0.1", false],
  ["169.254.170.2", false],
  ["172.16.0.1", false],
  ["192.168.1.1", false],
  ["::ffff:169.254.169.254", false],
  ["fd00::1", false],
  ["fe80::1", false],
  ["::1", false],
  ["64:ff9b::a9fe:a9fe", false],
  ["224.0.0.1", false],
  ["nonsense", false],
])("allows the address %s only if it is public, or listed itself: %s", (address, expected) => {
  expect(mayConnectTo(address, 443, ["example.com", "10.0.0.7"])).toBe(expected);
});

it.each([
  ["git.corp.example", "10.1.2.3", true],
  ["git.corp.example", "100.64.0.1", true],
  ["git.corp.example", "169.254.170.2", false],
  ["git.corp.example", "127.0.0.1", false],
  ["example.com", "10.1.2.3", false],
  ["10.1.2.3", "10.1.2.3", false],
])(
  "routes %s to %s only if it is one of the team's private hosts: %s",
  async (hostname, address, expected) => {
    const route = directRoute(async () => [address], ["*.corp.example"]);
    const way = await route({ hostname, port: 443 }, ["git.corp.example", "example.com"]);
    expect(way.kind).toBe(expected ? undefined : "private");
  },
);

describe.each([true, false])("the proxy, with tunnel %s,", (proxyTunnel) => {
  const get = (url, address, pass) =>
    fetch(url, {
      dispatcher: new ProxyAgent({ uri: `http://pass:${pass}@${address}`, proxyTunnel }),
    })
      .then((reply) => (reply.ok ? reply.text() : "refused"))
      .catch(() => "refused");

  it("opens only the hosts of a sound pass", async () => {
    const [{ address }, listed, other] = await Promise.all([openProxy(), answering(), answering()]);
    const hosts = [hostOf(listed.url)];
    const pass = await issuer.issue(hosts, soon());
    const bad = [
      "none",
      await issuer.issue(hosts, Date.now() - 5000),
      await new PassIssuer("forged").issue(hosts, soon()),
    ];
    for (const one of bad) expect(await get(listed.url, address, one)).toBe("refused");
    expect([await get(other.url, address, pass), listed.requests, other.requests]).toEqual([
      "refused",
      [],
      [],
    ]);
    expect(await get(listed.url, address, pass)).toBe("hello");
  });

  it("looks up no unlisted name, and follows no name to an unlisted private address", async () => {
    const [{ address, asked }, server] = await Promise.all([openProxy(), answering()]);
    const [url, unlisted] = ["listed.test", "secret.test"].map((name) =>
      server.url.replace("127.0.0.1", name),
    );
    const byName = await issuer.issue([hostOf(url)], soon());
    expect([await get(unlisted, address, byName), await get(url, address, byName)]).toEqual([
      "refused",
      "refused",
    ]);
    expect(asked).toEqual(["listed.test"]);
    expect(await get(url, address, await issuer.issue([url, server.url].map(hostOf), soon()))).toBe(
      "hello",
    );
  });
});

it("takes the supervisor to the API and git, and the agent only to the gateway, with no pass of its own", async () => {
  const project = new Project();
  const gateway = await httpServer((_, response) =>
    sendEvents(response, ["first"], { end: false }),
  );
  const [{ address }, api, remote] = await Promise.all([
    openProxy(),
    answering(),
    serveRemote(project, "token"),
  ]);
  const claim = {
    deadline: soon(),
    model: { url: gateway.url },
    assignment: { remote: remote.url, allowedHosts: [] },
  };
  const passes = await issuePasses(issuer, [api.url], claim);

  const routes = await sealedNetwork(address, "").open({ ...claim, passes });

  expect(await (await routes.fetch(new Request(api.url))).text()).toBe("hello");
  await expect(routes.fetch(new Request(gateway.url))).rejects.toThrow();
  const listRefs = (env) =>
    promisify(execFile)("git", ["ls-remote", remote.url.replace("//", "//x-access-token:token@")], {
      env: { ...project.env, ...env },
    });
  expect((await listRefs(routes.gitEnv)).stdout).toContain("refs/heads/trunk");

  const { relays } = routes;
  relays.setOpen(true);
  await expect(listRefs({ http_proxy: `http://127.0.0.1:${relays.proxyPort}` })).rejects.toThrow(
    "403",
  );
  await expect(listRefs({ http_proxy: `http://pass:${passes.agent}@${address}` })).rejects.toThrow(
    "403",
  );
  expect(relays.takeRefusals()).toEqual([
    expect.stringContaining("add it to sandbox.allowedHosts"),
  ]);
  for (const host of ["a.invalid", "b.invalid"]) {
    const asked = get({ port: relays.proxyPort, host: "127.0.0.1", path: `http://${host}/` });
    (await once(asked, "response"))[0].resume();
  }
  expect(
    relays
      .takeRefusals()
      .join()
      .match(/downbeat config set .*/g),
  ).toEqual([`downbeat config set sandbox.allowedHosts '["a.invalid","b.invalid"]'`]);

  const reply = await fetch(`http://127.0.0.1:${relays.gatewayPort}/v1/messages?beta=true`, {
    method: "POST",
    body: '{"a":1}',
  });
  expect(new TextDecoder().decode((await reply.body.getReader().read()).value)).toBe(
    "data: first\n\n",
  );
  expect(gateway.requests).toMatchObject([{ url: "/v1/messages?beta=true", body: { a: 1 } }]);
});

it("goes through a company's proxy on a laptop, except to the hosts that are excepted", async () => {
  const [company, near] = await Promise.all([answering(), answering()]);
  const far = "http://127.0.0.2:81/file";
  const claim = {
    model: { url: near.url },
    assignment: { allowedHosts: [far, near.url].map(hostOf) },
  };
  const { relays } = await localNetwork({ HTTP_PROXY: company.url, NO_PROXY: "127.0.0.1" }).open(
    claim,
  );
  relays.setOpen(true);
  const dispatcher = new ProxyAgent({
    uri: `http://127.0.0.1:${relays.proxyPort}`,
    proxyTunnel: false,
  });
  for (const url of [far, near.url]) await (await fetch(url, { dispatcher })).text();
  expect([company, near].map(({ requests }) => requests.map(({ url }) => url))).toEqual([
    [far],
    ["/"],
  ]);
});

it("opens the hosts that store LFS content to the supervisor alone", async () => {
  const assignment = {
    remote: "https://github.com/acme/shop.git",
    lfsHosts: ["bucket.example.com"],
    allowedHosts: [],
  };
  const claim = { deadline: soon(), model: { url: "https://gateway.example.com" }, assignment };
  const { supervisor, agent } = await issuePasses(issuer, [], claim);
  expect(await readPass(supervisor, issuer.publicKey)).toEqual(
    expect.arrayContaining(["github.com:443", "lfs.github.com", "bucket.example.com"]),
  );
  expect(await readPass(agent, issuer.publicKey)).toEqual(["gateway.example.com:443"]);
});
