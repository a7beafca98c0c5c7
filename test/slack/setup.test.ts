import { describe, expect, it } from "vitest";
import { Project } from "../support/project.ts";
import { startSlack } from "../support/slack/stand-in.ts";

const URL_FLAG = ["--url", "https://tunnel.example/"];

async function beforeSetup() {
  const [project, slack] = [new Project(), await startSlack()];
  await project.init({ ...project.scripted({}), slack: { apiUrl: slack.apiUrl } });
  const setup = (flags, ...lines) =>
    project.run(["slack", "setup", ...flags], { input: lines.join("\r\n") });
  return { project, slack, setup };
}

describe("downbeat slack setup", () => {
  it("links to the app's manifest, and stores its secrets and operators", async () => {
    const { project, slack, setup } = await beforeSetup();
    const flags = [...URL_FLAG, "--operators", "@acme.example,U0GUEST001"];
    const { code, stdout, stderr } = await setup(flags, slack.signingSecret, slack.token);
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining("@downbeat, in Acme")]);
    for (const secret of [slack.signingSecret, slack.token])
      expect(stdout + stderr).not.toContain(secret);

    const link = new URL(/http\S+manifest_json\S+/.exec(stderr)[0]);
    const manifest = JSON.parse(link.searchParams.get("manifest_json"));
    const request_url = "https://tunnel.example/webhooks/slack";
    expect(manifest).toMatchObject({
      oauth_config: { scopes: { bot: slack.scopes } },
      settings: {
        event_subscriptions: { request_url },
        interactivity: { request_url },
        token_rotation_enabled: false,
      },
    });
    expect(await project.json("slack", "setup", "--manifest", ...URL_FLAG)).toEqual(manifest);
    const { checks } = await project.json("doctor");
    expect(checks.filter(({ name }) => name === "Slack")).toMatchObject([{ status: "ok" }]);
  });

  it("takes what a rotating token needs, and stores a pair that it has renewed, even an expired one", async () => {
    const { project, slack, setup } = await beforeSetup();
    const flags = [...URL_FLAG, "--operators", "@acme.example"];
    const { refreshToken, clientId, clientSecret } = slack.rotate();
    const lines = [slack.signingSecret, slack.token, refreshToken, clientId];
    expect((await setup(flags, ...lines)).stderr).toContain("This app has token rotation");
    expect((await setup(flags, ...lines, "wrong")).stderr).toMatch(
      /bad_client_secret.*Nothing was stored/,
    );
    slack.rotation.ends.set(slack.token, 0);
    const { code, stderr } = await setup(flags, ...lines, clientSecret);
    expect(code, stderr).toBe(0);

    const { checks } = await project.json("doctor");
    expect(checks.filter(({ name }) => name === "Slack")).toMatchObject([
      { status: "ok", detail: expect.stringContaining("is renewed") },
    ]);
  });

  it("says what is wrong, and stores nothing", async () => {
    const { project, slack, setup } = await beforeSetup();
    const flags = [...URL_FLAG, "--operators", "@acme.example"];
    for (const [problem, ...run] of [
      ["Give --url", []],
      ["Say who may give work", URL_FLAG],
      ["Bad --operators", [...URL_FLAG, "--operators", "@pat"]],
      ["on a line each", flags, slack.token, slack.signingSecret],
      ["invalid_auth", flags, slack.signingSecret, "xoxb-old"],
    ]) {
      const { code, stderr } = await setup(...run);
      expect([code > 0, stderr]).toEqual([true, expect.stringContaining(problem)]);
    }
    expect(await project.json("secret", "list")).toEqual([]);
  });
});
