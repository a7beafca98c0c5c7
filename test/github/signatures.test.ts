import { describe, expect, it } from "vitest";
import { gitHubOrg } from "../support/github/github-org.ts";

async function landingOf(org) {
  await org.labelled();
  for (const kind of ["baseline", "baseline", "plan", "work", "verify"])
    await (await org.claim(kind)).succeed();
  return await org.claim("land");
}

describe("with the App", () => {
  it.each([
    ["protection", {}, "host"],
    ["ruleset", {}, "host"],
    [undefined, {}, undefined],
    ["ruleset", { signingKey: "ref:secret/HOOK" }, "key"],
    ["ruleset", { sign: false }, undefined],
  ])("under the rule of %s and with %o, the signer is: %s", async (by, commits, signer) => {
    const org = await gitHubOrg({ commits });
    org.repo.signaturesBy = by;
    const { claim } = await landingOf(org);
    expect(claim.assignment.committing.signing?.kind).toBe(signer);
  });

  it("signs if GitHub did not say whether it must, and a sign that fails can be tried again", async () => {
    const org = await gitHubOrg();
    org.github.fault = ({ path, body }) =>
      /requiresSignatures|git\/commits/.test(body.query ?? path) ? 502 : undefined;
    const { api, job } = await landingOf(org);
    const tree = org.repo.git("rev-parse", `${job.tip}^{tree}`);
    const sign = () => api.signCommit({ body: { tree, parents: [job.tip], message: "Do it\n" } });
    await expect(sign()).rejects.toMatchObject({ isTransient: true });
    org.github.fault = () => undefined;
    expect(org.repo.bare.unsigned(job.tip, (await sign()).commit)).toEqual([]);
  });

  it("signs nothing for a beat that has an agent", async () => {
    const org = await gitHubOrg();
    org.repo.signaturesBy = "ruleset";
    await org.labelled();
    for (const kind of ["baseline", "baseline"]) await (await org.claim(kind)).succeed();
    const { api, job } = await org.claim("plan");
    const body = { tree: job.commit, parents: [job.commit], message: "Mine\n" };
    await expect(api.signCommit({ body })).rejects.toMatchObject({ status: 403 });
  });
});

describe("with a plain token", () => {
  const withRule = async (by, settings) => {
    const org = await gitHubOrg({ landing: "pr", ...settings }, { plain: true });
    org.repo.signaturesBy = by;
    const failed = (await org.api.checks({})).items.filter(
      ({ name }) => name === "commits of shop",
    );
    return { org, failed, ...(await org.labelled()) };
  };

  it.each([
    ["protection", "pr"],
    ["ruleset", "merge"],
    ["everywhere", "branch"],
  ])("under %s, starts no goal that lands by %s, and doctor says why", async (by, landing) => {
    const { org, failed, issue } = await withRule(by, { landing });
    expect(await org.goals()).toEqual([]);
    expect(issue.comments[0].body).toMatch(/only signed commits.*signingKey.*github setup/s);
    expect(failed).toMatchObject([{ status: "failed" }]);
  });

  it.each([
    { commits: { signingKey: "ref:secret/HOOK" } },
    { commits: { sign: false } },
    { landing: "branch" },
  ])("starts one with %o", async (settings) => {
    const { org, failed, goal } = await withRule("ruleset", settings);
    expect([await org.goals(), failed]).toEqual([[goal], []]);
  });

  it("starts read-only work, which makes no commit", async () => {
    const { org } = await withRule("ruleset");
    const { id } = await org.api.submit({ body: { intent: "Look", trust: "read_only" } });
    expect(await org.goals()).toEqual([id]);
  });
});
