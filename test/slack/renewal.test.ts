import { describe, expect, it } from "vitest";
import { checkServices } from "../../shared/services/checks.ts";
import { slackConnector } from "../../shared/slack/connector.ts";
import { slackOrg } from "../support/slack/slack-org.ts";

const HOUR = 3600;
const [BOT, REFRESH] = ["SLACK_BOT_TOKEN", "SLACK_BOT_TOKEN_REFRESH"];
const isRefresh = ({ method }) => method === "oauth.v2.access";

async function rotating(settings) {
  const place = await slackOrg(settings);
  const { org, slack } = place;
  const { api, ports } = org;
  const rotation = slack.rotate();
  const { clientId } = rotation;
  const set = (name, value) => api.putSecret({ params: { name }, body: { value } });
  await set(BOT, slack.token);
  await set(REFRESH, rotation.refreshToken);
  await set("CLIENT", rotation.clientSecret);
  const [token, refreshToken, clientSecret] = [BOT, REFRESH, "CLIENT"].map(
    (name) => `ref:secret/${name}`,
  );
  await api.patchConfig({ body: { slack: { token, refreshToken, clientId, clientSecret } } });
  const stored = () => Promise.all([token, refreshToken].map((one) => ports.secrets.resolve(one)));
  return {
    ...{ ...place, rotation, set },
    refreshes: () => slack.requests.filter(isRefresh).length,
    expectNewest: async () => expect(await stored()).toEqual([slack.token, rotation.refreshToken]),
    doctor: async () => Object.values((await checkServices(ports, ""))[0]).join(" "),
    /** A heartbeat of a process that has only just started. */
    async sweepAfter(seconds, connector = slackConnector()) {
      ports.clock.advance(seconds * 1000);
      await connector.sweep(ports);
    },
  };
}

describe("a rotating token", () => {
  it.each([true, false])(
    "is renewed by one process, at half its life (Slack tells that: %s)",
    async (tellsExpiry) => {
      const { org, slack, rotation, sweepAfter, refreshes, expectNewest, doctor, started } =
        await rotating();
      rotation.tellsExpiry = tellsExpiry;
      for (const round of [1, 2, 3]) {
        await sweepAfter(6 * HOUR - 120);
        expect(refreshes()).toBe(round - 1);
        await Promise.all([sweepAfter(120), sweepAfter(0)]);
        expect(refreshes()).toBe(round);
        await expectNewest();
      }
      expect(await doctor()).toMatch(/ok .* renewed every six hours/);
      expect((await started()).thread.answers).toHaveLength(1);
      const ledger = JSON.stringify(await org.ports.store.scan({ limit: 1000 }));
      expect(ledger).toContain("Downbeat renewed it at Slack");
      for (const secret of [slack.token, rotation.refreshToken])
        expect(ledger).not.toContain(secret);
    },
  );

  it("is renewed after the org was off for days, and what waited is done", async () => {
    const { org, doctor, goals, started } = await rotating();
    await org.wait(4 * 24 * HOUR);
    expect(await doctor()).toMatch(/warning .* has expired/);
    const { thread } = await started();
    expect(await goals()).toEqual([]);
    expect((await org.tick()).errors).toEqual([]);
    await org.wait(10);
    expect([(await goals()).length, thread.answers.length]).toEqual([1, 1]);
  });

  it.each([1, 3])("survives %i lost replies", async (count) => {
    const { slack, sweepAfter, refreshes, expectNewest } = await rotating();
    slack.fault = (call) => isRefresh(call) && refreshes() <= count && "lost";
    await sweepAfter(6 * HOUR);
    await sweepAfter(60);
    expect(refreshes()).toBe(count + 1);
    await expectNewest();
  });

  it.each([
    [REFRESH, 60],
    [BOT, 48 * HOUR],
  ])("survives a crash before %s is stored, %i seconds later", async (name, seconds) => {
    const { org, sweepAfter, refreshes, expectNewest } = await rotating();
    const { secrets } = org.ports;
    const { put } = secrets;
    secrets.put = (one, value) =>
      one === name && refreshes() > 0 ? Promise.reject(new Error("Down")) : put(one, value);
    await expect(sweepAfter(6 * HOUR)).rejects.toThrow("Down");
    secrets.put = put;
    await sweepAfter(seconds);
    await expectNewest();
  });

  it("is kept past the grace period by a process whose store is down", async () => {
    const { org, sweepAfter, refreshes, expectNewest } = await rotating();
    const [{ secrets }, connector] = [org.ports, slackConnector()];
    const { put } = secrets;
    secrets.put = (...args) => (refreshes() > 0 ? Promise.reject(new Error("Down")) : put(...args));
    await expect(sweepAfter(6 * HOUR, connector)).rejects.toThrow("Down");
    secrets.put = put;
    await sweepAfter(HOUR, connector);
    expect(refreshes()).toBe(1);
    await expectNewest();
  });

  it("that Slack will not renew is told of once, tried ever less often, and can be replaced", async () => {
    const place = await rotating({ notify: "https://hooks.example/team" });
    const { org, slack, rotation, set, sweepAfter, refreshes, doctor } = place;
    const notices = [];
    org.ports.webhooks.post = async (_, { text }) => void notices.push(text);
    rotation.refreshEnds.clear();
    await sweepAfter(6 * HOUR);
    for (const _ of Array(30)) await sweepAfter(60);
    await org.deliver();
    expect([refreshes(), notices]).toEqual([6, [expect.stringContaining("invalid_refresh_token")]]);
    expect(await doctor()).toMatch(/failed .* invalid_refresh_token.*downbeat slack setup/);

    rotation.issue();
    await set(BOT, slack.token);
    await set(REFRESH, rotation.refreshToken);
    expect(await doctor()).toMatch(/^Slack ok/);
    await sweepAfter(6 * HOUR);
    expect(refreshes()).toBe(7);
    await place.expectNewest();
  });

  it("is not used up while its successor could not be stored", async () => {
    const { org, rotation, set, sweepAfter, refreshes, doctor } = await rotating();
    await set("OTHER", rotation.refreshToken);
    const use = (name) =>
      org.api.patchConfig({ body: { slack: { refreshToken: `ref:secret/${name}` } } });
    await use("OTHER");
    await sweepAfter(6 * HOUR);
    expect(await doctor()).toMatch(/failed Downbeat cannot renew ref:secret\/OTHER/);
    await use(REFRESH);
    org.ports.secrets.put = () => Promise.reject(new Error("AccessDenied"));
    await expect(sweepAfter(60)).rejects.toThrow("AccessDenied");
    expect(refreshes()).toBe(0);
  });
});
