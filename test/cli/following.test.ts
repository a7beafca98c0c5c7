import { describe, expect, it } from "vitest";
import { until } from "../support/project.ts";
import { deploy, runCommand, startCommand } from "../support/terminal.ts";
import { testOrg } from "../support/test-org.ts";

async function atWork() {
  const org = await testOrg();
  const goal = await org.single();
  const runner = await org.claim("work");
  const log = (chunk, text) => runner.api.putLog({ params: { chunk }, body: { text } });
  return { org, goal, runner, log, env: await deploy(org) };
}

describe("logs --follow", () => {
  it("prints each line once, goes on to later beats, and ends with the goal", async () => {
    const { org, goal, runner, log, env } = await atWork();
    await log(0, "first\nsec\x1b]0;ti");
    const follow = startCommand(["logs", goal, "--follow"], { env });
    await until(() => follow.stdout.text.includes("first"));
    await log(1, "tle\x07ond\nunfinished");
    await runner.worked();
    await org.passAll();

    const { code, stdout } = await follow.ended;
    const heading = `── ${runner.id}: work by dev`;
    expect(code).toBe(0);
    expect(stdout).toContain(`${heading}, running, $0.00\nfirst\nsecond\nunfinished\n${heading}, `);
    expect(stdout).toMatch(/: verify by critic.*: land/s);
  });

  it.each([
    ["Ctrl-C", (follow) => follow.interrupt()],
    ["its reader's leaving", (follow) => follow.stdout.emit("error", new Error("EPIPE"))],
  ])("ends on %s", async (_, end) => {
    const { goal, log, env } = await atWork();
    await log(0, "first\n");
    const follow = startCommand(["logs", goal, "-f"], { env });
    await until(() => follow.stdout.text.includes("first"));
    end(follow);
    expect((await follow.ended).code).toBe(130);
  });
});

describe("on a deployed org", () => {
  it("run --detach --serve starts no process, and its link has no token", async () => {
    const env = await deploy(await testOrg());
    const args = ["run", "Build it", "--detach", "--serve", "--json"];
    const { code, stdout } = await runCommand(args, { env });
    const { id, pid, link } = JSON.parse(stdout);
    expect([code, pid, link]).toEqual([0, undefined, `${env.DOWNBEAT_URL}/goals/${id}`]);
  });

  it("--port is refused before a goal is recorded", async () => {
    const org = await testOrg();
    const { code } = await runCommand(["run", "Build it", "--port=0"], { env: await deploy(org) });
    expect([code, await org.list("listGoals")]).toEqual([2, []]);
  });

  it("resume --detach does not say that a held goal goes on", async () => {
    const org = await testOrg();
    const goal = await org.submit({ gates: ["start"] });
    await org.passAll();
    const env = await deploy(org);
    const { code, stdout } = await runCommand(["resume", goal, "--detach"], { env });
    expect([code, stdout]).toEqual([3, expect.stringContaining("Next: downbeat approve")]);
  });
});
