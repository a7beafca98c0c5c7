import { describe, expect, it } from "vitest";
import { testOrg } from "../support/test-org.ts";

const name = `${"a".repeat(64)}.json`;
const ask = (runner, use) =>
  runner.api.cacheAddress({ body: { name, use } }).then(
    ({ url }) => url,
    ({ status }) => status,
  );

describe("the setup cache", () => {
  it("is never written by a land beat, nor after a lease has ended", async () => {
    const org = await testOrg();
    await org.submit();
    const seen = {};
    for (const kind of ["baseline", "plan", "work", "verify", "land"]) {
      const runner = await org.claim(kind);
      seen[kind] = [await ask(runner, "read"), await ask(runner, "write")];
      await runner.succeed();
      expect(await ask(runner, "write")).toBe(410);
    }

    const read = expect.stringMatching(`/read/\\w+-${name}$`);
    const both = [read, expect.stringContaining("/write/")];
    expect(seen).toEqual({
      baseline: both,
      plan: both,
      work: both,
      verify: both,
      land: [read, 403],
    });
  });

  it("is not given to a goal with no baseline, which every other such goal would share", async () => {
    const org = await testOrg({ judgeOnly: true }, {});
    await org.single();

    expect(await ask(await org.claim("work"), "read")).toBe(403);
  });

  it("is apart for each repository, and can be turned off", async () => {
    const org = await testOrg();
    await org.call("registerRepo", undefined, {
      name: "two",
      url: "/two",
      detected: { test: "x" },
    });
    const runners = [];
    for (const repo of ["repo", "two"])
      runners.push(await org.claim("baseline", `${await org.submit({ repo, assignee: "dev" })}-0`));

    expect(await ask(runners[0], "read")).not.toBe(await ask(runners[1], "read"));
    await org.call("patchConfig", undefined, { setupCache: false });
    expect(await ask(runners[0], "read")).toBe(403);
  });
});
